#include "validators/submit/launches.h"

#include <algorithm>

#include "validators/checks/launches/launch.h"
#include "validators/checks/memory/pointers.h"
#include "validators/checks/races/races.h"
#include "validators/graphs/capture.h"
#include "validators/graphs/node_work.h"

namespace hipcheck {
namespace {

bool may_set_a_flag(const Access& access) {
  return may_write(access.kind) && host_can_poll(*access.block);
}

}  // namespace

[[gnu::flatten]] void submit_launch(Check& check, const KernelCall& call, Stream* stream,
                                    FunctionRef<bool()> forward) {
  LaunchLog& log = launch_log_of(check.thread);
  auto& [launch, accesses] = log.scratch;
  decode_launch(check, call, stream ? stream->device : check.device(), launch);
  if (!stream) [[unlikely]] {
    forward();
    return;
  }
  if (stream->is_capturing()) [[unlikely]] {
    const CapturedCall captured = capture_call(check, *stream, forward);
    captured.keep(check, work_of_kernel(check, launch, stream->device));
    if (captured.ran_at_once()) record_launch(check, launch, enqueue_work(check, *stream, {}));
    return;
  }
  accesses.clear();
  check_launch_arguments(check, launch, stream->device, accesses);
  const Epoch epoch = enqueue_work(check, *stream, accesses);
  record_launch(check, launch, epoch);  // before the kernel can fault
  if (std::ranges::any_of(accesses, &may_set_a_flag)) stream->mark_as_signal();
  if (!forward()) [[unlikely]] {
    retract_work(accesses, epoch);
    log.forget_last();
  }
}

}  // namespace hipcheck
