// Interposes pipe2 to deny libunwind (before 1.8) the pipe that it opens at start-up. hipcheck
// never needs it, and it would shift the program's descriptor numbers and go stale if the program
// closed them all. libunwind copes, and opens a pipe later if the program's own use needs one.
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "intercept/runtime/runtime.h"
#include "intercept/stack/frame_rule.h"

namespace {

constinit std::atomic<decltype(&pipe2)> next_pipe2{nullptr};

// Resolved at start-up, since signal handlers and forked children may call pipe2.
[[gnu::constructor]] void find_next_pipe2() {
  next_pipe2 = reinterpret_cast<decltype(&pipe2)>(hipcheck::next_definition("pipe2"));
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int pipe2(int descriptors[2], int flags) noexcept {
  if (hipcheck::libunwind_is_starting()) {
    errno = EMFILE;
    return -1;
  }
  if (!next_pipe2) find_next_pipe2();
  return next_pipe2.load()(descriptors, flags);
}
