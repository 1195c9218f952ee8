// Turns rows of the entry-point table into exported functions.
#pragma once

#include "intercept/call/call.h"
#include "intercept/runtime/runtime.h"
#include "intercept/thread/running.h"

namespace hipcheck {

// Sets up a Call, runs `decode` on it, and forwards it unless the decoder has completed it.
hip::Status run_call(Api api, bool per_thread, const CallSite& site, Forwarding& forwarding,
                     FunctionRef<void(Call&)> decode);

// A decoder without a Call parameter is itself the entry point.
template <Api api, auto decoder>
struct Wrapper {
  static constexpr auto& entry = *decoder;
};

// A decoder's parameters after the Call are those of the entry point.
template <Api api, class... Args, void (*decoder)(Call&, Args...)>
struct Wrapper<api, decoder> {
  static hip::Status entry(Args... args) {
    auto* real = real_function<hip::Status(Args...)>(api);
    if (running != Running::kProgram) return real(args...);
    const auto with_own_arguments = [&] { return real(args...); };
    Forwarding forwarding{reinterpret_cast<void*>(real), with_own_arguments};
    constexpr bool kPerThread = is_per_thread(api);
    constexpr Api kReported = reported_as(api);
    return run_call(kReported, kPerThread, this_call_site(), forwarding,
                    [&](Call& call) { decoder(call, args...); });
  }
};

// Keeps the address a constant even at -O0, as the asm below requires.
template <Api api, auto decoder>
constexpr auto kEntry = &Wrapper<api, decoder>::entry;

}  // namespace hipcheck

// A template cannot have a C name, so the exported symbol is a stub that jumps to the wrapper. If
// the runtime is not in the global scope, it goes through intercept/runtime/route_by_caller.cpp.
#define HIPCHECK_EXPORT(symbol, depth, ...)                                            \
  extern "C" [[gnu::naked, gnu::visibility("default")]] void symbol() {                \
    asm("cmpb $0, hipcheck_runtime_is_global(%%rip); jne %P0;"                         \
        "lea %P0(%%rip), %%r10; mov %1, %%r11d; jmp hipcheck_route_by_caller"          \
        :                                                                              \
        : "X"(kEntry<Api::symbol, &__VA_ARGS__>), "i"(static_cast<int>(Api::symbol))); \
  }
