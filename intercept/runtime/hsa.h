// HSA, the runtime below HIP. Calls to it leave HIP's streams, captures and last error alone.
#pragma once
#include "base/process/linkage.h"
#include "base/process/modules.h"

namespace hipcheck::hsa {

using Status = int;
inline constexpr Status kSuccess = 0;
inline constexpr Status kStopIterating = 1;
inline constexpr Status kError = 0x1000;

// Null if HSA is not loaded or lacks the symbol.
inline void* symbol(const char* name) noexcept {
  const auto layer = find_module(
      [](const Module& module) { return Linkage(module).function("hsa_init") != nullptr; });
  return layer ? Linkage(*layer).function(name) : nullptr;
}

template <class... Args>
Status call(const char* name, Args... args) {
  auto* function = reinterpret_cast<Status (*)(Args...)>(symbol(name));
  return function ? function(args...) : kError;
}

}  // namespace hipcheck::hsa
