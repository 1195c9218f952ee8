// The HIP runtime that the program has loaded. hipcheck never loads one, nor keeps one loaded. It
// checks the first runtime that the program reaches; calls meant for another go there unchecked.
#pragma once
#include <atomic>

#include "base/process/modules.h"
#include "intercept/abi/basics.h"
#include "intercept/runtime/entry_points.h"

namespace hipcheck {

// Null until a runtime is loaded. The first call after that chooses the runtime in the global
// scope, or else `reached`, or else the first one loaded.
const Module* checked_runtime(const std::optional<Module>& reached = {}) noexcept;

// True while the checked runtime is in the global scope, so that every caller binds to it.
extern "C" constinit std::atomic<bool> hipcheck_runtime_is_global;

// Call after dlclose.
void forget_unloaded_runtime() noexcept;

// Any export of the runtime, or null.
void* runtime_symbol(const char* name) noexcept;

template <class... Args>
hip::Status call_runtime(const char* symbol, Args... args) {
  auto* function = reinterpret_cast<hip::Status (*)(Args...)>(runtime_symbol(symbol));
  return function ? function(args...) : hip::kErrorNotSupported;
}

// dlsym(RTLD_NEXT): the definition that hipcheck interposes, or null. Changes dlerror.
void* next_definition(const char* name) noexcept;

// See RuntimeQueries::version. It does not initialise the runtime.
int runtime_version() noexcept;

extern constinit std::array<std::atomic<void*>, kApiNames.size()> real_functions;
void* resolve_real_function(Api api) noexcept;

// The runtime's function, or that of a tracer preloaded after hipcheck. Never null: if the runtime
// lacks the entry point, a stub that returns hipErrorNotSupported.
template <class Function>
Function* real_function(Api api) noexcept {
  void* function = real_functions[id_of(api)].load(std::memory_order_relaxed);
  return reinterpret_cast<Function*>(function ? function : resolve_real_function(api));
}

}  // namespace hipcheck
