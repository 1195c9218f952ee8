// route_loader ROUTE LIBRARY...: reaches HIP without linking it.
#include <dlfcn.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace {

using Libraries = std::span<char*>;
using Malloc = int (*)(void**, size_t);
using Free = int (*)(void*);

template <class T>
T required(T value) {
  if (value) return value;
  std::fprintf(stderr, "%s\n", dlerror());
  std::exit(1);
}

void* load(const char* path, int scope = RTLD_LOCAL) {
  return required(dlopen(path, RTLD_NOW | scope));
}

template <class Function = void (*)()>
Function find(void* library, const char* name) {
  return reinterpret_cast<Function>(required(dlsym(library, name)));
}

void free_twice(Malloc allocate, Free release) {
  void* block = nullptr;
  allocate(&block, 64);
  release(block);
  release(block);  // the loader's second free
}

void free_twice_in(void* library) {
  free_twice(find<Malloc>(library, "hipMalloc"), find<Free>(library, "hipFree"));
}

void by_proc_address(Libraries libraries) {
  using GetProcAddress = int (*)(const char*, void*, int, uint64_t, int*);
  const auto get = find<GetProcAddress>(load(libraries[0]), "hipGetProcAddress");
  Malloc allocate = nullptr;
  Free release = nullptr;
  get("hipMalloc", &allocate, 600, 0, nullptr);
  get("hipFree", &release, 600, 0, nullptr);
  free_twice(allocate, release);
}

void by_driver_entry_point(Libraries libraries) {
  using GetEntryPoint = int (*)(const char*, void*, uint64_t, int*);
  const auto get = find<GetEntryPoint>(load(libraries[0]), "hipGetDriverEntryPoint");
  Malloc allocate = nullptr;
  Free release = nullptr;
  get("hipMalloc", &allocate, 0, nullptr);
  get("hipFree", &release, 0, nullptr);
  free_twice(allocate, release);
}

// The block left behind goes with its runtime, and the next runtime may hand out its address.
void after_reload(Libraries libraries) {
  static auto& kept = *new std::vector<void*>;
  for (const char* path : libraries) {
    void* library = load(path);
    find<Malloc>(library, "hipMalloc")(&kept.emplace_back(), 64);
    dlclose(library);
    std::puts(dlopen(path, RTLD_NOW | RTLD_NOLOAD) ? "still loaded" : "unloaded");
  }
  free_twice_in(load(libraries[0]));
}

void in_turn(Libraries plugins) {
  for (int round = 0; round < 2; ++round) {
    for (const char* path : plugins) find(load(path), "use_own_runtime")();
  }
}

void print_lookup(const char* how, const char* name, const void* found) {
  const bool has_error = dlerror() != nullptr;
  std::printf("%s %s: %s, %s\n", how, name, found ? "found" : "absent",
              has_error ? "error" : "no error");
}

void probe_all(void* runtime, void* plugin) {
  for (const char* name : {"hipMalloc", "hipMemcpyBatchAsync", "hipGetProcAddress",
                           "hipNoSuchThing", "hipGetErrorName", "puts"}) {
    print_lookup("default", name, dlsym(RTLD_DEFAULT, name));
    print_lookup("next", name, dlsym(RTLD_NEXT, name));
    print_lookup("program", name, dlsym(dlopen(nullptr, RTLD_NOW), name));
    if (runtime) print_lookup("runtime", name, dlsym(runtime, name));
    if (!plugin) continue;
    const auto look_up = find<void* (*)(const char*)>(plugin, "look_up_by_default");
    print_lookup("plugin", name, look_up(name));
  }
}

void probe(Libraries libraries) {
  probe_all(nullptr, nullptr);
  probe_all(load(libraries[0]), load(libraries[1]));
  probe_all(load(libraries[0], RTLD_GLOBAL), load(libraries[1]));
}

void list_descriptors(Libraries libraries) {
  free_twice_in(load(libraries[0]));
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::puts(entry.path().c_str());
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Libraries)> routes{
      {"handle", [](Libraries libraries) { free_twice_in(load(libraries[0])); }},
      {"default",
       [](Libraries libraries) {
         load(libraries[0], RTLD_GLOBAL);
         free_twice_in(RTLD_DEFAULT);
       }},
      {"plugin", [](Libraries libraries) { find(load(libraries[0]), "free_twice")(); }},
      {"global-plugin",
       [](Libraries libraries) { find(load(libraries[0], RTLD_GLOBAL), "free_twice")(); }},
      {"proc-address", by_proc_address},
      {"driver-entry-point", by_driver_entry_point},
      {"reload", after_reload},
      {"in-turn", in_turn},
      {"probe", probe},
      {"descriptors", list_descriptors},
  };
  routes.at(argv[1])({argv + 2, argv + argc});
}
