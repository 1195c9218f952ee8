// Turns rows of the entry-point table into exported functions.
#pragma once

#include "intercept/call/call.h"
#include "intercept/runtime/runtime.h"
#include "intercept/thread/running.h"

namespace hipcheck {

// Sets up a Call, runs `decode` on it, and sees that it is forwarded exactly once.
hip::Status run_call(Api api, bool per_thread, const CallSite& site, Forwarding& forwarding,
                     FunctionRef<void(Call&)> decode);

// A decoder that takes no Call is the whole wrapper.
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

// A constant even without optimisation, as the jump below needs.
template <Api api, auto decoder>
constexpr auto kEntry = &Wrapper<api, decoder>::entry;

}  // namespace hipcheck

// A template cannot have a C name, so the name belongs to a jump. Unless the runtime is in the
// global scope, the way leads through intercept/runtime/route_by_caller.cpp.
#define HIPCHECK_EXPORT(symbol, depth, ...)                                            \
  extern "C" [[gnu::naked, gnu::visibility("default")]] void symbol() {                \
    asm("cmpb $0, hipcheck_runtime_is_global(%%rip); jne %P0;"                         \
        "lea %P0(%%rip), %%r10; mov %1, %%r11d; jmp hipcheck_route_by_caller"          \
        :                                                                              \
        : "X"(kEntry<Api::symbol, &__VA_ARGS__>), "i"(static_cast<int>(Api::symbol))); \
  }
