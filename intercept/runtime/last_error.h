// The runtime's last error, which has no setter. hipcheck finds the thread-local words in which the
// runtime keeps it, and reads and writes those.
#pragma once

#include <array>

#include "intercept/runtime/runtime.h"
#include "intercept/thread/running.h"

namespace hipcheck {

// Leaves what a call that returned `status` would have left.
void set_last_error(hip::Status status) noexcept;

// Puts the calling thread's last error back as it was when this was made.
class SavedLastError {
 public:
  // From 6.4 the last call's result is kept apart from the last error.
  static constexpr size_t kMostWords = 3;

  SavedLastError() noexcept;
  void restore() const noexcept;

 private:
  std::array<hip::Status, kMostWords> words_{};
};

// Around HIP calls that are hipcheck's own: they go unchecked and leave the last error as it was.
class OwnCalls {
 public:
  OwnCalls() = default;
  OwnCalls(const OwnCalls&) = delete;
  OwnCalls& operator=(const OwnCalls&) = delete;
  ~OwnCalls() { saved_.restore(); }

  template <class... Args>
  hip::Status operator()(Api api, Args... args) const {
    return real_function<hip::Status(Args...)>(api)(args...);
  }

  // For what is not wrapped.
  template <class... Args>
  hip::Status operator()(const char* symbol, Args... args) const {
    return call_runtime(symbol, args...);
  }

 private:
  RunningAs running_as_{Running::kRuntime};
  SavedLastError saved_;
};

}  // namespace hipcheck
