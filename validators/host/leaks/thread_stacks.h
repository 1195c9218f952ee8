// Finds other threads' stacks and stack pointers without stopping them.
#pragma once

#include <sys/types.h>

#include <array>
#include <optional>
#include <span>

#include "base/address_range.h"

namespace hipcheck {

// A stack that glibc has mapped, with the thread's TLS and its struct pthread at the top.
struct ThreadStack : AddressRange {
  uintptr_t thread_pointer;
  pid_t thread;  // not positive once it has ended
};

// The stack whose struct pthread is in `words`, a copy of the page at `page`. Guard pages cannot be
// used to find stacks, because newer kernels leave them out of the memory map.
std::optional<ThreadStack> thread_stack_ending_in(uintptr_t page, std::span<const uintptr_t> words);

struct WaitingThread {
  std::array<uintptr_t, 6> arguments;  // of the system call
  uintptr_t stack_pointer;
  uintptr_t instruction;
};

// Nothing unless the thread is blocked in a system call.
std::optional<WaitingThread> waiting_state_of(pid_t thread);

}  // namespace hipcheck
