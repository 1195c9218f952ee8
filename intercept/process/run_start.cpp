#include "intercept/process/run_start.h"

#include <pthread.h>
#include <unistd.h>
#include <unwind.h>

#include <cstdlib>
#include <new>
#include <string>

#include "intercept/process/bus_errors.h"
#include "intercept/runtime/coverage.h"
#include "intercept/runtime/entry_points.h"
#include "intercept/stack/capture.h"
#include "report/live/run.h"
#include "report/live/settings.h"
#include "report/options/options.h"

namespace hipcheck {

constinit SpinLock run_start_lock;

void ensure_run() {
  load_options();
  // Outside the lock: this takes the loader lock, which a thread waiting here may hold.
  const char* no_unwinder = load_unwinder();
  const std::lock_guard hold(run_start_lock);
  if (run_has_begun()) return;
  // hipcheck's private copy of libgcc's unwinder must be initialised before another copy unwinds
  // through hipcheck's frames, as when a thread is cancelled inside the runtime.
  _Unwind_Backtrace([](_Unwind_Context*, void*) { return _URC_END_OF_STACK; }, nullptr);
  if (!options().log_path.empty() || !launchers().empty()) claim_bus_errors();
  begin_run(kApiNames);

  remark_on_coverage();
  if (no_unwinder) add_remark(std::string("stacks have one frame only: ") + no_unwinder);
}

}  // namespace hipcheck
