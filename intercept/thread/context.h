// Whose code this thread is running, which decides whether a call is the program's to check.
#pragma once
#include <cstdint>
#include <utility>

namespace hipcheck {

enum class Running : uint8_t {
  kProgram,
  kRuntime,   // inside a forwarded HIP call, which may call HIP's exports again
  kHipcheck,  // inside a check, libunwind or libdw
};

extern constinit thread_local Running running;

class RunningAs {
 public:
  explicit RunningAs(Running now) : before_(std::exchange(running, now)) {}
  RunningAs(const RunningAs&) = delete;
  RunningAs& operator=(const RunningAs&) = delete;
  ~RunningAs() { running = before_; }

 private:
  Running before_;
};

}  // namespace hipcheck
