// The HIP runtime that the program has loaded. hipcheck never loads one.
#pragma once
#include <atomic>

#include "intercept/runtime/entry_points.h"

namespace hipcheck {

// Any export of the runtime, or null.
void* runtime_symbol(const char* name) noexcept;

// See RuntimeQueries::version. It does not initialise the runtime.
int runtime_version() noexcept;

extern constinit std::array<std::atomic<void*>, kApiNames.size()> real_functions;
void* resolve_real_function(Api api) noexcept;

// Never null: where the runtime lacks the entry point, a function that says "not supported".
template <class Function>
Function* real_function(Api api) noexcept {
  void* function = real_functions[id_of(api)].load(std::memory_order_relaxed);
  return reinterpret_cast<Function*>(function ? function : resolve_real_function(api));
}

}  // namespace hipcheck
