// Thread stacks and thread pointers, and which threads are the program's or the HIP runtime's.
#pragma once
#include <sys/types.h>

#include <cstdint>
#include <vector>

#include "base/address_range.h"

namespace hipcheck {

// glibc has no gettid before 2.30.
pid_t this_thread_id();

// The calling thread's stack, or empty if unknown. Only its first call makes system calls.
AddressRange this_thread_stack();

// Static thread-local variables lie just below this address, and pthread keys just above.
inline uintptr_t this_thread_pointer() {
  uintptr_t pointer = 0;
  asm("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}
uintptr_t main_thread_pointer();

// While this object lives, the calling thread counts as started by the HIP runtime.
class RuntimeThreadMark {
 public:
  RuntimeThreadMark();
  RuntimeThreadMark(const RuntimeThreadMark&) = delete;
  RuntimeThreadMark& operator=(const RuntimeThreadMark&) = delete;
  ~RuntimeThreadMark();
};

// The program's threads, excluding the calling thread and the runtime's threads.
std::vector<pid_t> other_program_threads();

// Call in a forked child, which has none of its parent's other threads.
void forget_runtime_threads();

}  // namespace hipcheck
