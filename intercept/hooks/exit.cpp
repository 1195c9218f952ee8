// Interposes the ways in which a process exits, to check for leaks and set the exit status.
#include "intercept/hooks/exit.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>

#include "intercept/runtime/coverage.h"
#include "intercept/runtime/gpu_faults.h"
#include "intercept/runtime/leak_scan_support.h"
#include "intercept/runtime/runtime.h"
#include "intercept/thread/running.h"
#include "report/live/run.h"
#include "report/options/options.h"
#include "validators/checks/leaks/caching_allocators.h"
#include "validators/checks/leaks/leaks.h"
#include "validators/context/thread_state.h"

namespace hipcheck {
namespace {

using Main = int(int, char**, char**);
using Exit = void(int);

// The pid of the last process to reach each stage, so that each process runs it once.
constinit std::atomic<pid_t> began_exit{0};
constinit std::atomic<pid_t> finished_run{0};
constinit std::atomic<int> quick_exit_status{0};
constinit Main* programs_main = nullptr;
constinit Exit* next_exit = nullptr;
constinit Exit* next_quick_exit = nullptr;

// Before any destructor or handler has run.
void begin_exit(const CallSite& site) {
  if (running != Running::kProgram || !is_run_of_this_process() ||
      began_exit.exchange(getpid()) == getpid())
    return;
  as_hipcheck([&] {
    ProcessLeakScanSupport support(Devices::kInReach);
    scan_before_exit_handlers(site, support);
  });
}

// Returns the status to exit with. Leaks are checked only if `orderly_exit` is set.
int finish_run(int status, const CallSite* orderly_exit) {
  if (orderly_exit && !run_has_begun()) return end_run(status);  // for require_calls
  if (!is_run_of_this_process() || finished_run.exchange(getpid()) == getpid())
    return exit_status_for(status);
  as_hipcheck([&] {
    await_gpu_fault_report();
    if (this_thread_state) this_thread_state->usage.flush();
    remark_on_coverage_at_exit();
    if (orderly_exit) {
      ProcessLeakScanSupport support(Devices::kOutOfReach);
      report_leaks(*orderly_exit, support);
      remark_on_caching_allocators();
    } else if (options().detect_leaks) {
      add_remark("leaks were not checked, because the process ended by _exit or quick_exit");
    }
  });
  as_hipcheck([&] { end_run(status); });
  return exit_status_for(status);
}

void on_process_exit(int status, void*) {
  const CallSite site = this_call_site();
  // glibc allows exit from a handler: it runs the remaining handlers and uses the new status.
  if (const int final = finish_run(status, &site); final != status) std::exit(final);
}

[[noreturn]] void exit_at_once(int status) {
  // A signal handler may have interrupted hipcheck, which then holds locks.
  syscall(SYS_exit_group,
          running == Running::kHipcheck ? exit_status_for(status) : finish_run(status, nullptr));
  __builtin_unreachable();
}

// Wraps main, because glibc's call of exit after main returns cannot be interposed.
int run_main(int argc, char** argv, char** environment) {
  const int status = programs_main(argc, argv, environment);
  begin_exit(this_call_site());
  return status;
}

template <class Function>
Function* cached_next(Function*& known, const char* name) {
  if (!known) known = reinterpret_cast<Function*>(next_definition(name));
  return known;
}

}  // namespace

void watch_exit() {
  // Registered this early, it runs after the static destructors of all libraries.
  on_exit(on_process_exit, nullptr);
  at_quick_exit([] { exit_at_once(quick_exit_status); });
  // Resolved now, because signal handlers call these and dlsym is not async-signal-safe.
  cached_next(next_exit, "exit");
  cached_next(next_quick_exit, "quick_exit");
}

}  // namespace hipcheck

#pragma GCC visibility push(default)
extern "C" {

int __libc_start_main(hipcheck::Main* main, int argc, char** argv, void* init, void* fini,
                      void* loader_fini, void* stack_end) {
  decltype(__libc_start_main)* next = nullptr;
  hipcheck::programs_main = main;
  return hipcheck::cached_next(next, "__libc_start_main")(hipcheck::run_main, argc, argv, init,
                                                          fini, loader_fini, stack_end);
}

void exit(int status) noexcept {
  hipcheck::begin_exit(hipcheck::this_call_site());
  hipcheck::cached_next(hipcheck::next_exit, "exit")(status);
  __builtin_unreachable();
}

void _exit(int status) { hipcheck::exit_at_once(status); }

void _Exit(int status) noexcept { hipcheck::exit_at_once(status); }

// Saves the status, which at_quick_exit handlers are not given.
void quick_exit(int status) noexcept {
  hipcheck::quick_exit_status = status;
  hipcheck::cached_next(hipcheck::next_quick_exit, "quick_exit")(status);
  __builtin_unreachable();
}
}
#pragma GCC visibility pop
