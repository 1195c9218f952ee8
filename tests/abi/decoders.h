// Comes before each file of decoders, and turns its exports into checks against HIP's declarations.
#pragma once
#include <algorithm>
#include <string_view>

#include "tests/abi/signature.h"
#include EXPORT_HEADER
#include "declared_signatures.h"
#include "intercept/call/call.h"

namespace hipcheck::abi_test {

template <class... Parameters>
constexpr Signature exported_as(void (*)(Call&, Parameters...)) {
  return signature_of(static_cast<int (*)(Parameters...)>(nullptr));
}

// A decoder that takes no Call is the whole wrapper.
template <class Function>
constexpr Signature exported_as(Function* decoder) {
  return signature_of(decoder);
}

// These decoders only pass some arguments on, and take them as wider or spare integer registers.
constexpr std::string_view kPassedOnInRegisters[] = {
    // One decoder serves all that may change the current device.
    "hipSetValidDevices", "hipCtxCreate", "hipCtxDestroy", "hipCtxSetCurrent", "hipCtxPushCurrent",
    "hipCtxPopCurrent",
    // They share hipGraphInstantiate's decoder, which reads only the first two.
    "hipGraphInstantiateWithFlags", "hipGraphInstantiateWithParams",
    // The value is an int, as in hipMemset.
    "hipMemsetD8", "hipMemsetD8Async", "hipMemsetD16", "hipMemsetD16Async", "hipMemsetD2D8",
    "hipMemsetD2D8Async", "hipMemsetD2D16", "hipMemsetD2D16Async"};

constexpr bool carries(const Signature& own, const Signature& real) {
  constexpr size_t kIntegerRegisters = 6;
  if (own.count < real.count || own.count > kIntegerRegisters) return false;
  for (size_t i = 0; i < real.count; ++i) {
    Value widened = real.parameters[i];
    if (widened.kind == Kind::kInteger)
      widened.size = std::max(widened.size, own.parameters[i].size);
    if (!stands_for(own.parameters[i], widened)) return false;
  }
  return stands_for(own.result, real.result);
}

constexpr bool agrees(std::string_view symbol, const Signature& own, const Signature& real) {
  if (!real.is_declared) return true;
  return std::ranges::count(kPassedOnInRegisters, symbol) ? carries(own, real)
                                                          : stands_for(own, real);
}

}  // namespace hipcheck::abi_test

#define CHECK_DECODER(runtime, symbol, ...)                                    \
  static_assert(abi_test::agrees(#symbol, abi_test::exported_as(&__VA_ARGS__), \
                                 abi_test::runtime::of_##symbol),              \
                "the decoder of " #symbol " differs from its declaration in " #runtime);

#undef HIPCHECK_EXPORT
#define HIPCHECK_EXPORT(symbol, depth, ...)            \
  FOR_EACH_RUNTIME(CHECK_DECODER, symbol, __VA_ARGS__) \
  extern "C" void checked_##symbol() {}
