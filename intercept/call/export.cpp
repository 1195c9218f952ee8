#include "intercept/call/export.h"

#include <new>

#include "base/signal_mask.h"
#include "intercept/process/run_start.h"
#include "intercept/runtime/gpu_faults.h"
#include "intercept/stack/capture.h"
#include "report/live/run.h"
#include "validators/code/variables.h"
#include "validators/deep/guarded_blocks.h"

namespace hipcheck {
namespace {

hip::Status forward_unchecked(Forwarding& forwarding) {
  const RunningAs runtime(Running::kRuntime);
  return forwarding.with_own_arguments();
}

[[gnu::always_inline]] inline void check_call(Api api, bool per_thread, const CallSite& site,
                                              Forwarding& forwarding,
                                              FunctionRef<void(Call&)> decode) {
  if (log_has_faulted.load(std::memory_order_relaxed)) [[unlikely]] {
    restore_log_file();
  }
  Call call({id_of(api), capture_stack(site)}, site, per_thread, forwarding);
  decode(call);
  call.finish();
  CallCounter& returned = call.thread.calls_returned;
  returned.store(returned.load(std::memory_order_relaxed) + 1, std::memory_order_release);
  if (options().deep && !checking_has_stopped) [[unlikely]] {
    guarded_blocks().inspect_finished(call.origin);
  }
}

}  // namespace

hip::Status run_call(Api api, bool per_thread, const CallSite& site, Forwarding& forwarding,
                     FunctionRef<void(Call&)> decode) {
  if (checking_has_stopped.load(std::memory_order_relaxed)) [[unlikely]] {
    return forward_unchecked(forwarding);
  }
  const RunningAs own(Running::kHipcheck);
  try {
    if (!this_thread_state) [[unlikely]] {
      ensure_run();
      listen_for_gpu_faults();
      add_managed_variables(thread_state());
    }
    if (thread_state().blocks_log_faults) [[unlikely]] {
      // A truncated log raises SIGBUS, which ends the process if the thread has blocked it.
      const SignalMask log_faults(SIG_UNBLOCK, signal_set({SIGBUS}));
      check_call(api, per_thread, site, forwarding, decode);
    } else {
      check_call(api, per_thread, site, forwarding, decode);
    }
  } catch (const std::bad_alloc&) {
    if (forwarding.is_in_runtime) throw;
    mark_incomplete("out of memory");
  }
  return forwarding.status ? *forwarding.status : forward_unchecked(forwarding);
}

}  // namespace hipcheck
