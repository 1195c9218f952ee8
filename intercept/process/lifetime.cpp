#include "intercept/process/lifetime.h"

#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdlib>
#include <new>
#include <string>

#include "intercept/host/bus_errors.h"
#include "intercept/host/heap_hooks.h"
#include "intercept/process/exit.h"
#include "intercept/process/private_heap.h"
#include "intercept/routes/coverage.h"
#include "intercept/runtime/entry_points.h"
#include "intercept/runtime/runtime.h"
#include "intercept/stack/capture.h"
#include "intercept/thread/context.h"
#include "report/live/run.h"
#include "report/live/settings.h"
#include "report/options/options.h"
#include "validators/call/thread_state.h"
#include "validators/host/host_memory.h"
#include "validators/kernels/catalog/modules.h"

namespace hipcheck {
namespace {

constinit SpinLock beginning;

void before_fork() {
  stacks_before_fork();
  beginning.lock();
  reporting_before_fork();
  modules().lock();
  lock_private_heap();
}

void after_fork(bool in_child) {
  unlock_private_heap();
  host_after_fork(in_child);
  modules().unlock();
  reporting_after_fork(in_child);
  if (in_child) {
    abandon_per_process_state();
    this_thread_state = nullptr;
    release_bus_errors_in_child();
  }
  beginning.unlock();
  stacks_after_fork(in_child);
}

[[gnu::constructor]] void start_up() {
  const RunningAs own(Running::kHipcheck);
  load_options();
  start_heap_hooks();
  watch_exit();
  pthread_atfork(before_fork, [] { after_fork(false); }, [] { after_fork(true); });
}

}  // namespace

void ensure_run() {
  load_options();
  // Outside the lock: it needs the loader's, which a thread that waits here may hold.
  const char* no_unwinder = load_unwinder();
  const std::lock_guard hold(beginning);
  if (run_has_begun()) return;
  // The private unwinder must have been used before it can pass on another's unwinding, as when a
  // thread is cancelled inside the runtime.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
  if (!options().log_path.empty() || !launchers().empty()) claim_bus_errors();
  begin_run(kApiNames);
  end_run_at_exit();
  remark_on_coverage();
  if (no_unwinder) add_remark(std::string("stacks have one frame only: ") + no_unwinder);
}

}  // namespace hipcheck
