#include "base/other_stack.h"

#include <exception>

extern "C" void hipcheck_call_on_stack(void* argument, void (*function)(void*), void* stack_top);

asm(R"(
  .pushsection .text
  .type hipcheck_call_on_stack, @function
hipcheck_call_on_stack:
  .cfi_startproc
  push %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  mov %rsp, %rbp
  .cfi_def_cfa_register %rbp
  mov %rdx, %rsp
  call *%rsi
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size hipcheck_call_on_stack, . - hipcheck_call_on_stack
  .popsection
)");

namespace hipcheck {

void call_on_stack(std::span<std::byte> stack, FunctionRef<void()> work) {
  struct Job {
    FunctionRef<void()> work;
    std::exception_ptr failure;
  } job{work};
  const auto run = [](void* argument) {
    Job& job = *static_cast<Job*>(argument);
    try {
      job.work();
    } catch (...) {
      job.failure = std::current_exception();
    }
  };
  hipcheck_call_on_stack(&job, run, stack.data() + stack.size());
  if (job.failure) std::rethrow_exception(job.failure);
}

}  // namespace hipcheck
