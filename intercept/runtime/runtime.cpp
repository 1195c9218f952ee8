#include "intercept/runtime/runtime.h"

#include <dlfcn.h>

#include <new>
#include <utility>

#include "base/errno_and_cancel_guard.h"
#include "base/process/linkage.h"
#include "intercept/abi/basics.h"
#include "intercept/thread/running.h"

namespace hipcheck {
namespace {

// Old values are never deleted, so readers need no lock.
constinit std::atomic<const Module*> checked{nullptr};
constinit std::atomic<int> version{0};

hip::Status not_supported() { return hip::kErrorNotSupported; }

// The runtime in the global scope. Two names are tried, because a tracer may interpose one.
std::optional<Module> global_runtime() {
  for (const char* name : {"hipMalloc", "hipApiName"}) {
    const auto module = module_at(reinterpret_cast<uintptr_t>(next_definition(name)));
    if (module && is_hip_runtime(*module)) return module;
  }
  return std::nullopt;
}

void* resolve(const char* name, const Module* runtime) {
  void* function = next_definition(name);
  return function || !runtime ? function : Linkage(*runtime).function(name);
}

}  // namespace

constinit std::array<std::atomic<void*>, kApiNames.size()> real_functions{};
constinit std::atomic<bool> hipcheck_runtime_is_global{false};

void* next_definition(const char* name) noexcept {
  const RunningAs own(Running::kHipcheck);  // also stops a tail call from changing RTLD_NEXT
  return dlsym(RTLD_NEXT, name);
}

// Lock-free, because it takes the loader lock, which another caller may already hold.
const Module* checked_runtime(const std::optional<Module>& reached) noexcept {
  const Module* chosen = checked;
  if (chosen) return chosen;
  const auto first = find_module(&is_hip_runtime);
  if (!first) return nullptr;

  const ErrnoAndCancelGuard guard;
  const auto global = global_runtime();
  const auto* runtime = new (std::nothrow) Module(global.value_or(reached.value_or(*first)));
  if (runtime && checked.compare_exchange_strong(chosen, runtime)) {
    // Resolve all now, so that no later call waits for the loader or clears the program's dlerror.
    for (size_t api = kFirstHipApi; api < kApiNames.size(); ++api) {
      void* function = resolve(kApiNames[api], runtime);
      real_functions[api] = function ? function : reinterpret_cast<void*>(&not_supported);
    }
    hipcheck_runtime_is_global = global.has_value();
  }
  dlerror();
  return checked;
}

void forget_unloaded_runtime() noexcept {
  const Module* runtime = checked;
  if (runtime && !find_module([&](const Module& module) { return module == *runtime; })) {
    hipcheck_runtime_is_global = false;
    for (auto& function : real_functions) function = nullptr;
    version = 0;
    checked = nullptr;
  }
  // A tracer or shim may have been unloaded too.
  for (auto& function : real_functions) {
    const auto address = reinterpret_cast<uintptr_t>(function.load());
    if (address && !(runtime && runtime->contains(address)) &&
        function != reinterpret_cast<void*>(&not_supported) && !module_at(address)) {
      function = nullptr;
    }
  }
}

void* runtime_symbol(const char* name) noexcept {
  const Module* runtime = checked_runtime();
  return runtime ? Linkage(*runtime).function(name) : nullptr;
}

void* resolve_real_function(Api api) noexcept {
  const ErrnoAndCancelGuard guard;
  void* function = resolve(kApiNames[id_of(api)], checked_runtime());
  dlerror();
  real_functions[id_of(api)] = function;
  return function ? function : reinterpret_cast<void*>(&not_supported);
}

int runtime_version() noexcept {
  if (const int known = version.load(std::memory_order_relaxed)) return known;
  constexpr std::pair<const char*, int> kFirstExports[] = {{"hipMemSetMemPool", 703},
                                                           {"hipLaunchKernelExC", 700},
                                                           {"hipEventRecordWithFlags", 604},
                                                           {"hipGetProcAddress", 602},
                                                           {"hipGetDevicePropertiesR0600", 600},
                                                           {"hipArrayGetInfo", 506},
                                                           {"hipLaunchHostFunc", 503},
                                                           {"hipMalloc", 502}};
  for (const auto& [symbol, release] : kFirstExports) {
    if (runtime_symbol(symbol)) return version = release;
  }
  return 0;
}

}  // namespace hipcheck
