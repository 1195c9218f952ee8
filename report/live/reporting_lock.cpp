#include "report/live/reporting_lock.h"

#include <exception>
#include <mutex>

#include "report/log/log.h"
#include "report/log/store.h"
#include "report/support/pages.h"
#include "report/support/undisturbed.h"
#include "report/symbols/module_symbols.h"
#include "report/symbols/symboliser.h"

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
namespace {

constexpr size_t kStackBytes = size_t{2} << 20;

constinit std::mutex reporting;
constinit thread_local unsigned depth = 0;
constinit std::byte* stack = nullptr;
constinit Symboliser* symboliser = nullptr;

struct Call {
  FunctionRef<void()> work;
  std::exception_ptr failure;
};

void call_on_own_stack(FunctionRef<void()> work) {
  if (!stack) {
    stack = static_cast<std::byte*>(map_pages(kStackBytes));
  }
  Call call{work};
  const auto run = [](void* argument) {
    Call& call = *static_cast<Call*>(argument);
    try {
      call.work();
    } catch (...) {
      call.failure = std::current_exception();
    }
  };
  hipcheck_call_on_stack(&call, run, stack + kStackBytes);
  if (call.failure) std::rethrow_exception(call.failure);
}

}  // namespace

void lock_reporting() {
  if (depth++ == 0) reporting.lock();
}

void unlock_reporting() {
  if (depth == 1) reporting.unlock();
  --depth;
}

void while_reporting(Symbols symbols, FunctionRef<void()> work) {
  if (depth > 0) return;
  const Undisturbed undisturbed;
  // Not under the lock: a library's constructor may report while it holds the loader's.
  if (symbols == Symbols::kNeeded) libdw();
  struct Hold {
    Hold() { lock_reporting(); }
    ~Hold() { unlock_reporting(); }
  } const hold;
  call_on_own_stack(work);
}

Symboliser& live_symboliser() {
  if (!symboliser) symboliser = new Symboliser;
  return *symboliser;
}

void with_debug_info(uintptr_t return_address, FunctionRef<void(DebugIndex&, uint64_t)> inspect) {
  const StackId frame = intern_stack({&return_address, 1});
  while_reporting(Symbols::kNeeded, [&] {
    for (const CodeAddress& call : view_of_own_log().stack(frame)) {
      inspect(live_symboliser().module(call.module).debug_index(), call.offset);
    }
  });
}

}  // namespace hipcheck
