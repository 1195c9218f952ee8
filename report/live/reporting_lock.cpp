#include "report/live/reporting_lock.h"

#include <mutex>

#include "base/errno_and_cancel_guard.h"
#include "base/other_stack.h"
#include "base/pages.h"
#include "base/signal_mask.h"
#include "report/log/log.h"
#include "report/log/store.h"
#include "report/symbols/debug_index.h"
#include "report/symbols/module_symbols.h"
#include "report/symbols/symboliser.h"

namespace hipcheck {
namespace {

constexpr size_t kStackBytes = size_t{2} << 20;

constinit std::mutex reporting;
constinit thread_local unsigned depth = 0;
constinit std::byte* stack = nullptr;
constinit Symboliser* symboliser = nullptr;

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
  const ErrnoAndCancelGuard guard;
  // Load libdw before locking: a library's constructor may report while it holds the loader lock.
  if (symbols == Symbols::kNeeded) libdw();
  struct Hold {
    Hold() { lock_reporting(); }
    ~Hold() { unlock_reporting(); }
  } const hold;
  const SignalMask log_faults(SIG_UNBLOCK, signal_set({SIGBUS}));  // see absorb_log_fault
  if (!stack) stack = static_cast<std::byte*>(map_pages(kStackBytes));
  call_on_stack({stack, kStackBytes}, work);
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
