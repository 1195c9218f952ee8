// The HIP runtime that the program has loaded. hipcheck never loads one, nor keeps one loaded. It
// checks the first runtime that the program reaches; calls meant for another go there unchecked.
#pragma once
#include <atomic>

#include "base/process/modules.h"
#include "intercept/abi/basics.h"
#include "intercept/runtime/entry_points.h"

namespace hipcheck {

// Null while there is none. If none has been chosen yet, it is the one in the global scope, or
// else `reached`, or else the first that was loaded.
const Module* checked_runtime(const std::optional<Module>& reached = {}) noexcept;

// Set while the checked runtime is in the global scope, and so is every caller's.
extern "C" constinit std::atomic<bool> hipcheck_runtime_is_global;

// After dlclose.
void forget_unloaded_runtime() noexcept;

// Any export of the runtime, or null.
void* runtime_symbol(const char* name) noexcept;

template <class... Args>
hip::Status call_runtime(const char* symbol, Args... args) {
  auto* function = reinterpret_cast<hip::Status (*)(Args...)>(runtime_symbol(symbol));
  return function ? function(args...) : hip::kErrorNotSupported;
}

// The definition in the global scope that hipcheck's own hides, or null. Changes dlerror.
void* next_definition(const char* name) noexcept;

// See RuntimeQueries::version. It does not initialise the runtime.
int runtime_version() noexcept;

extern constinit std::array<std::atomic<void*>, kApiNames.size()> real_functions;
void* resolve_real_function(Api api) noexcept;

// The runtime's function, or that of a tracer preloaded after hipcheck. Never null: where the
// runtime lacks the entry point, a function that says "not supported".
template <class Function>
Function* real_function(Api api) noexcept {
  void* function = real_functions[id_of(api)].load(std::memory_order_relaxed);
  return reinterpret_cast<Function*>(function ? function : resolve_real_function(api));
}

}  // namespace hipcheck
