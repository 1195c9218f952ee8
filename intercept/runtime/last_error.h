// The runtime's per-thread last error, which has no setter.
#pragma once
#include "intercept/abi/basics.h"
#include "intercept/runtime/runtime.h"
#include "intercept/thread/context.h"

namespace hipcheck {

// Makes `status` what the program next reads as the last error.
void set_last_error(hip::Status status) noexcept;

hip::Status peek_last_error() noexcept;

// A call has failed, so the runtime's own last error is the true one again.
void forget_set_error() noexcept;

// From what the runtime answered to what the program should see.
hip::Status translate_last_error(hip::Status answer, bool consumed) noexcept;

// From 6.4 hipExtGetLastError reads and clears the last call's result, which is kept apart from the
// last error. Even peeking at the error overwrites it.
bool keeps_last_result() noexcept;
hip::Status translate_last_result(hip::Status answer) noexcept;

// Around HIP calls that are hipcheck's own: they go unchecked and leave the last error as it was.
class OwnCalls {
 public:
  OwnCalls() noexcept;
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls();

  template <class... Args>
  hip::Status operator()(Api api, Args... args) const {
    return real_function<hip::Status(Args...)>(api)(args...);
  }

  // For what is not wrapped.
  template <class... Args>
  hip::Status operator()(const char* symbol, Args... args) const {
    auto* function = reinterpret_cast<hip::Status (*)(Args...)>(runtime_symbol(symbol));
    return function ? function(args...) : hip::kErrorNotSupported;
  }

 private:
  RunningAs running_as_{Running::kRuntime};
  bool follows_success_;
  hip::Status before_;
};

}  // namespace hipcheck
