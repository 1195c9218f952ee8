// libunwind before 1.8 opens a pipe when it starts, which hipcheck's use of it never needs. The
// pipe would change the numbers of the program's descriptors, and outlive a program that closes
// them all. libunwind copes without, and opens one later if the program itself has a use for it.
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "intercept/runtime/runtime.h"
#include "intercept/stack/frame_rule.h"

namespace {

constinit std::atomic<decltype(&pipe2)> next_pipe2{nullptr};

// Found ahead of time, since signal handlers and forked children may call pipe2.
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
