// The program that the packages are tried on. Its first argument names what it does.
#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <hip/hip_runtime_api.h>
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <thread>

namespace {

constexpr size_t kBytes = 1024;
std::array<char, 2 * kBytes> host;

void* allocate() {
  void* device = nullptr;
  hipMalloc(&device, kBytes);  // line: allocate
  return device;
}

[[gnu::always_inline]] inline void copy(void* device, size_t bytes) {
  hipMemcpy(device, host.data(), bytes, hipMemcpyHostToDevice);  // line: copy
}

void upload(size_t bytes) {
  void* device = allocate();
  copy(device, bytes);  // line: upload
  hipFree(device);
}

void leak() {
  for (int i = 0; i < 8; ++i) allocate();  // line: leak
}

// glibc allocates the values of keys past the first 32, perhaps during a HIP call.
void keep_in_thread() {
  pthread_key_t key{};
  for (int made = 0; made < 40; ++made) pthread_key_create(&key, nullptr);
  pthread_setspecific(key, allocate());
  [[maybe_unused]] static thread_local void* volatile kept;
  kept = allocate();
}

void in_threads(size_t bytes) {
  std::array<std::thread, 4> threads;
  for (std::thread& thread : threads) thread = std::thread(upload, bytes);
  for (std::thread& thread : threads) thread.join();
}

void in_child(size_t bytes) {
  if (fork() != 0) {
    wait(nullptr);
    return;
  }
  upload(bytes);
  _exit(0);
}

// Two blocks, so that the one that is read links to another in glibc's cache.
void upload_freed() {
  constexpr size_t kCachedBytes = 200;
  void* device = allocate();
  void* first = std::malloc(kCachedBytes);
  void* volatile second = std::malloc(kCachedBytes);
  std::free(first);
  std::free(second);
  hipMemcpy(device, second, kCachedBytes, hipMemcpyHostToDevice);  // line: freed
  hipFree(device);
}

void overrun_variable() {
  void* device = allocate();
  std::array<char, 16> small{};
  hipMemcpy(device, small.data(), kBytes, hipMemcpyHostToDevice);  // line: variable
  hipFree(device);
}

void free_twice_by_name() {
  const auto free_by_name = reinterpret_cast<decltype(&hipFree)>(dlsym(RTLD_DEFAULT, "hipFree"));
  void* device = allocate();
  free_by_name(device);
  free_by_name(device);  // line: by name
}

// Only the code object says that the kernel's argument is a pointer.
void launch_with_freed(const char* path) {
  std::ifstream file(path);
  const std::string image(std::istreambuf_iterator<char>(file), {});
  hipModule_t module = nullptr;
  hipFunction_t kernel = nullptr;
  hipModuleLoadData(&module, image.data());
  hipModuleGetFunction(&kernel, module, "fill");
  void* device = allocate();
  hipFree(device);
  void* arguments[] = {static_cast<void*>(&device)};
  hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr);  // line: launch
  hipDeviceSynchronize();
  hipModuleUnload(module);
}

void print_what_is_visible() {
  for (const char* library : {"libdw.so.1", "libunwind.so.8", "libunwind-x86_64.so.8"}) {
    if (dlopen(library, RTLD_LAZY | RTLD_NOLOAD)) std::puts(library);
  }
  for (const char* name : {"dwarf_end", "hipcheck_dwarf_end", "hipcheck__Ux86_64_step"}) {
    if (dlsym(RTLD_DEFAULT, name)) std::puts(name);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string job = argc > 1 ? argv[1] : "";
  if (chdir("/") != 0) return 1;  // so that a relative LD_PRELOAD leads nowhere
  if (job == "glibc") std::puts(gnu_get_libc_version());
  if (job == "correct") in_threads(kBytes);
  if (job == "overrun") upload(kBytes + 1);  // line: main
  if (job == "threads") in_threads(kBytes + 1);
  if (job == "child") in_child(kBytes + 1);
  if (job == "leak") leak();
  if (job == "kept") keep_in_thread();
  if (job == "freed") upload_freed();
  if (job == "variable") overrun_variable();
  if (job == "by-name") free_twice_by_name();
  if (job == "launch") launch_with_freed(argv[2]);
  if (job == "visible") {
    upload(kBytes + 1);
    print_what_is_visible();
  }
  return job == "fail" ? 3 : 0;
}
