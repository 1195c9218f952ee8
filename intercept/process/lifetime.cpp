#include "intercept/process/lifetime.h"

#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdlib>
#include <new>
#include <string>

#include "intercept/host/heap_hooks.h"
#include "intercept/process/private_heap.h"
#include "intercept/routes/coverage.h"
#include "intercept/runtime/entry_points.h"
#include "intercept/runtime/runtime.h"
#include "intercept/stack/capture.h"
#include "intercept/thread/context.h"
#include "report/live/run.h"
#include "report/options/options.h"
#include "validators/annotations/caching_allocators.h"
#include "validators/call/thread_state.h"
#include "validators/host/host_memory.h"
#include "validators/kernels/catalog/modules.h"
#include "validators/memory/leaks.h"

namespace hipcheck {
namespace {

constinit SpinLock beginning;
// A child of vfork shares all memory with the process that began the run.
constinit std::atomic<pid_t> running_process{0};
constinit std::atomic<int> quick_exit_status{0};
using QuickExit = void (*)(int);
constinit QuickExit next_quick_exit = nullptr;

// Returns the status to exit with. Leaks are sought only from `orderly_exit`.
int finish_run(int status, const CallSite* orderly_exit) {
  if (orderly_exit && !run_has_begun()) return end_run(status);  // for require_calls
  pid_t self = getpid();
  if (!running_process.compare_exchange_strong(self, 0)) return status;
  const RunningAs own(Running::kHipcheck);
  try {
    if (this_thread_state) this_thread_state->usage.flush();
    if (orderly_exit) {
      report_leaks(*orderly_exit);
      remark_on_caching_allocators();
    }
    return end_run(status);
  } catch (const std::bad_alloc&) {
    mark_incomplete("out of memory");
    return status;
  }
}

void on_process_exit(int status, void*) {
  const CallSite site = this_call_site();
  // Called again from a handler, exit goes on with the handlers that are left.
  if (const int final = finish_run(status, &site); final != status) std::exit(final);
}

[[noreturn]] void exit_at_once(int status) {
  // A signal handler may have interrupted hipcheck, which then holds locks.
  syscall(SYS_exit_group, running == Running::kHipcheck ? status : finish_run(status, nullptr));
  __builtin_unreachable();
}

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
    running_process = 0;
  }
  beginning.unlock();
  stacks_after_fork(in_child);
}

[[gnu::constructor]] void start_up() {
  const RunningAs own(Running::kHipcheck);
  load_options();
  start_heap_hooks();
  // Registered this early, it runs after the static destructors of all libraries.
  on_exit(on_process_exit, nullptr);
  next_quick_exit = reinterpret_cast<QuickExit>(hidden_definition("quick_exit"));
  at_quick_exit([] { exit_at_once(quick_exit_status); });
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
  begin_run(kApiNames);
  running_process = getpid();
  remark_on_coverage();
  if (no_unwinder) add_remark(std::string("stacks have one frame only: ") + no_unwinder);
}

}  // namespace hipcheck

extern "C" {
[[gnu::visibility("default")]] void _exit(int status) { hipcheck::exit_at_once(status); }
[[gnu::visibility("default")]] void _Exit(int status) noexcept { hipcheck::exit_at_once(status); }

// Its handlers are not told the status.
[[gnu::visibility("default")]] void quick_exit(int status) noexcept {
  hipcheck::quick_exit_status = status;
  if (hipcheck::next_quick_exit) hipcheck::next_quick_exit(status);
  hipcheck::exit_at_once(status);
}
}
