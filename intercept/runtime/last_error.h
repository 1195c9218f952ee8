// Saves and sets the runtime's last error. HIP has no setter, so hipcheck finds the thread-local
// words that hold it and accesses them directly.
#pragma once

#include <array>

#include "intercept/runtime/runtime.h"
#include "intercept/thread/running.h"

namespace hipcheck {

// Sets the last error as a call that returned `status` would.
void set_last_error(hip::Status status) noexcept;

// A snapshot of the calling thread's last error.
class SavedLastError {
 public:
  // From 6.4 the last call's result is kept apart from the last error.
  static constexpr size_t kMostWords = 3;

  SavedLastError() noexcept;
  void restore() const noexcept;

 private:
  std::array<hip::Status, kMostWords> words_{};
};

// A scope for hipcheck's own HIP calls, which are not checked and preserve the last error.
class InternalHipCalls {
 public:
  InternalHipCalls() = default;
  InternalHipCalls(const InternalHipCalls&) = delete;
  InternalHipCalls& operator=(const InternalHipCalls&) = delete;
  ~InternalHipCalls() { saved_.restore(); }

  template <class... Args>
  hip::Status operator()(Api api, Args... args) const {
    return real_function<hip::Status(Args...)>(api)(args...);
  }

  // For functions that have no Api value.
  template <class... Args>
  hip::Status operator()(const char* symbol, Args... args) const {
    return call_runtime(symbol, args...);
  }

 private:
  RunningAs running_as_{Running::kRuntime};
  SavedLastError saved_;
};

}  // namespace hipcheck
