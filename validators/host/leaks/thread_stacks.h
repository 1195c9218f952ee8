// Where threads keep their stacks, and what the kernel tells of a thread without disturbing it.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <span>

#include "base/address_range.h"

namespace hipcheck {

// A stack that glibc has mapped, with the thread's variables and glibc's record of it at the top.
struct ThreadStack : AddressRange {
  uintptr_t thread_pointer;
  pid_t thread;  // not positive once it has ended
};

// If `words`, a copy of the page at `page`, hold the record at the top of such a stack. Guard pages
// do not mark stacks reliably: newer kernels do not list them.
std::optional<ThreadStack> thread_stack_ending_in(uintptr_t page, std::span<const uintptr_t> words);

struct WaitingThread {
  std::array<uintptr_t, 6> arguments;  // of the system call
  uintptr_t stack_pointer;
  uintptr_t instruction;
};

// Nothing while the thread is running.
std::optional<WaitingThread> waiting_state_of(pid_t thread);

}  // namespace hipcheck
