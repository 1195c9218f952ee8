#pragma once
#include <sys/types.h>

#include <cstdint>
#include <vector>

#include "base/address_range.h"

namespace hipcheck {

// Empty if unknown. Only a thread's first call makes system calls.
AddressRange this_thread_stack();

// Static thread-local variables lie just below this address, and pthread keys just above.
inline uintptr_t this_thread_pointer() {
  uintptr_t pointer = 0;
  asm("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}
uintptr_t main_thread_pointer();

// For as long as it lives, this thread is known as one that the HIP runtime started.
class RuntimeThreadMark {
 public:
  RuntimeThreadMark();
  RuntimeThreadMark(const RuntimeThreadMark&) = delete;
  RuntimeThreadMark& operator=(const RuntimeThreadMark&) = delete;
  ~RuntimeThreadMark();
};

// The program's threads, without the caller and the runtime's.
std::vector<pid_t> other_program_threads();

// A forked child has none of its parent's other threads.
void forget_runtime_threads();

}  // namespace hipcheck
