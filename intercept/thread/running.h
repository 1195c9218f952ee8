// Tracks whose code this thread is running. Only the program's calls are checked.
#pragma once
#include <cstdint>
#include <new>
#include <utility>

#include "report/live/run.h"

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

// Runs hipcheck's own work where no exception may reach the program.
template <class Work>
void as_hipcheck(const Work& work) {
  const RunningAs own(Running::kHipcheck);
  try {
    work();
  } catch (const std::bad_alloc&) {
    mark_incomplete("out of memory");
  }
}

}  // namespace hipcheck
