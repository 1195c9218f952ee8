#include "intercept/runtime/runtime.h"

#include <dlfcn.h>
#include <link.h>

#include <new>
#include <string>
#include <utility>
#include <vector>

#include "intercept/abi/basics.h"
#include "intercept/thread/context.h"
#include "report/support/undisturbed.h"

namespace hipcheck {
namespace {

constinit std::atomic<void*> runtime_handle{nullptr};
constinit std::atomic<int> version{0};

hip::Status not_supported() { return hip::kErrorNotSupported; }

void* find_runtime() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* list) {
        static_cast<decltype(paths)*>(list)->emplace_back(module->dlpi_name);
        return 0;
      },
      &paths);
  Dl_info own{};
  dladdr(reinterpret_cast<void*>(&not_supported), &own);
  for (const std::string& path : paths) {
    if (path.empty() || path == own.dli_fname) continue;
    void* handle = dlopen(path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (!handle) continue;
    if (dlsym(handle, "hipMalloc")) return handle;
    dlclose(handle);
  }
  return nullptr;
}

}  // namespace

constinit std::array<std::atomic<void*>, kApiNames.size()> real_functions{};

void* runtime_symbol(const char* name) noexcept {
  const RunningAs own(Running::kHipcheck);
  const Undisturbed undisturbed;
  if (!runtime_handle) runtime_handle = find_runtime();
  void* symbol = runtime_handle ? dlsym(runtime_handle, name) : nullptr;
  dlerror();
  return symbol;
}

void* resolve_real_function(Api api) noexcept {
  void* function = runtime_symbol(kApiNames[id_of(api)]);
  real_functions[id_of(api)] = function;
  return function ? function : reinterpret_cast<void*>(&not_supported);
}

int runtime_version() noexcept {
  if (const int known = version.load(std::memory_order_relaxed)) return known;
  constexpr std::pair<const char*, int> kFirstExports[] = {
      {"hipLaunchKernelExC", 700}, {"hipEventRecordWithFlags", 604},
      {"hipGetProcAddress", 602},  {"hipGetDevicePropertiesR0600", 600},
      {"hipArrayGetInfo", 506},    {"hipLaunchHostFunc", 503},
      {"hipMalloc", 502}};
  for (const auto& [symbol, release] : kFirstExports) {
    if (runtime_symbol(symbol)) return version = release;
  }
  return 0;
}

}  // namespace hipcheck
