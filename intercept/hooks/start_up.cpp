// What the library sets up when it is loaded, and what it does around fork.
#include <pthread.h>

#include "base/per_process.h"
#include "intercept/hooks/exit.h"
#include "intercept/hooks/heap_hooks.h"
#include "intercept/hooks/private_heap.h"
#include "intercept/hooks/weak_references.h"
#include "intercept/process/bus_errors.h"
#include "intercept/process/run_start.h"
#include "intercept/stack/capture.h"
#include "intercept/thread/running.h"
#include "report/live/settings.h"
#include "validators/code/gpu_modules.h"
#include "validators/context/thread_state.h"
#include "validators/host/host_memory.h"

namespace hipcheck {
namespace {

void before_fork() {
  stacks_before_fork();
  run_start_lock.lock();
  reporting_before_fork();
  gpu_modules().lock();
  lock_private_heap();
}

void after_fork(bool in_child) {
  unlock_private_heap();
  host_after_fork(in_child);
  gpu_modules().unlock();
  reporting_after_fork(in_child);
  if (in_child) {
    abandon_per_process_state();
    this_thread_state = nullptr;
    calls_returned = nullptr;
    release_bus_errors_in_child();
  }
  run_start_lock.unlock();
  stacks_after_fork(in_child);
}

[[gnu::constructor]] void start_up() {
  const RunningAs own(Running::kHipcheck);
  load_options();
  start_heap_hooks();
  watch_exit();
  start_clearing_weak_references();
  pthread_atfork(before_fork, [] { after_fork(false); }, [] { after_fork(true); });
}

}  // namespace
}  // namespace hipcheck
