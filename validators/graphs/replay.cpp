#include "validators/graphs/replay.h"

#include <algorithm>

#include "report/options/options.h"
#include "validators/checks/handles/streams.h"
#include "validators/checks/launches/launch.h"
#include "validators/checks/races/races.h"
#include "validators/code/launch_log.h"
#include "validators/deep/guarded_blocks.h"
#include "validators/graphs/host_nodes.h"

namespace hipcheck {
namespace {

bool has_values(const NodeWork& work, bool writes) {
  const auto* values = work.as<NodeWork::Values>();
  return values && std::ranges::find(*values, writes, &ValueOperation::writes) != values->end();
}

bool is_semaphore(const NodeWork& work, HiddenSync role) {
  return work.as<HiddenSync>() && *work.as<HiddenSync>() == role;
}

bool waits(const NodeWork& work) {
  return work.as<EventWait>() || has_values(work, false) || is_semaphore(work, HiddenSync::kGate);
}

bool signals(const NodeWork& work) {
  return !work.recorded_events.empty() || work.as<HostWork>() || has_values(work, true) ||
         is_semaphore(work, HiddenSync::kSignal);
}

// All of a graph's waits are modelled as one point on the stream, and so are all of its signals. A
// step that follows any wait goes after the first point, and one that precedes any signal goes
// before the second. That can only add order, so it may hide a race but never invents one.
std::vector<Phase> phases_of(std::span<const Step> steps) {
  const std::vector<bool> after_wait = steps_after(steps, &waits);
  const std::vector<bool> before_signal = steps_up_to(steps, &signals);
  const bool has_waits = !steps.empty() && after_wait.back();
  std::vector<Phase> phases(steps.size(), Phase::kLast);
  for (size_t i = 0; i < steps.size(); ++i) {
    if (before_signal[i]) phases[i] = Phase::kBeforeSignals;
    if (has_waits && !after_wait[i]) phases[i] = Phase::kBeforeWaits;
  }
  return phases;
}

void enqueue_hidden_sync(Check& check, Stream& stream, const NodeWork& work, bool signal) {
  if (const auto* values = work.as<NodeWork::Values>()) {
    for (const ValueOperation& operation : *values) {
      if (operation.writes == signal) enqueue_value_operation(stream, operation);
    }
  } else if (const auto* role = work.as<HiddenSync>()) {
    enqueue_work(check, stream, {});
    mark_as(stream, *role);
  }
}

void enqueue_wait(Check& check, Stream& stream, const NodeWork& work) {
  enqueue_hidden_sync(check, stream, work, false);
  const auto* wait = work.as<EventWait>();
  if (Event* event = wait ? find_event(check, wait->event, "event") : nullptr) {
    wait_for_event(stream, *event);
  }
}

void enqueue_signal(Check& check, Stream& stream, const NodeWork& work) {
  enqueue_hidden_sync(check, stream, work, true);
  for (const uint64_t handle : work.recorded_events) {
    if (Event* event = find_event(check, handle, "event")) record_event(*event, stream);
  }
  if (const auto* host = work.as<HostWork>()) expect_host_node(*host, stream);
}

template <class Visit>
void as_each_node(Check& check, std::span<const NodeWork* const> nodes, Visit visit) {
  for (const NodeWork* work : nodes) {
    check.node = work->origin;
    visit(*work);
  }
  check.node = {};
}

}  // namespace

Replay::Replay(std::span<const Step> steps) : steps_(steps), footprint_(phases_of(steps)) {
  for (const Step& step : steps) {
    const NodeWork* work = step.active_work();
    if (!work) continue;
    if (waits(*work)) waits_.push_back(work);
    if (signals(*work)) signals_.push_back(work);
    if (work->as<KernelWork>()) kernels_.push_back(work);
  }
  // The launch log would overwrite the earlier kernels anyway. Redzone checks need them all.
  if (!options().deep && kernels_.size() > LaunchLog::kLaunches) {
    kernels_.erase(kernels_.begin(), kernels_.end() - LaunchLog::kLaunches);
  }
}

void Replay::enqueue_phase(Check& check, Stream& stream, Phase phase) {
  footprint_.for_each_batch([&](AccessBatch& batch) {
    if (batch.phase != phase) return;
    check.node = batch.node;
    batch.epoch = enqueue_work(check, stream, batch.accesses);
    if (options().deep) guarded_blocks().record_writes(batch.accesses);
  });
  check.node = {};
}

void Replay::enqueue(Check& check, Stream& stream, LaunchMemory& memory, VectorClock& last_launch) {
  footprint_.check(check, steps_, memory);
  ordering().wait_on_stream(stream, last_launch);
  if (!kernels_.empty()) stream.mark_as_kernel();
  enqueue_phase(check, stream, Phase::kBeforeWaits);
  as_each_node(check, waits_, [&](const NodeWork& work) { enqueue_wait(check, stream, work); });
  enqueue_phase(check, stream, Phase::kBeforeSignals);
  as_each_node(check, signals_, [&](const NodeWork& work) { enqueue_signal(check, stream, work); });
  enqueue_phase(check, stream, Phase::kLast);
  last_launch = ordering().record(stream);
  if (footprint_.may_signal()) stream.mark_as_signal();
  const Epoch end = stream.epoch();
  as_each_node(check, kernels_, [&](const NodeWork& work) {
    record_launch(check, work.as<KernelWork>()->launch, end);
  });
}

void Replay::retract() {
  footprint_.for_each_batch(
      [](const AccessBatch& batch) { retract_work(batch.accesses, batch.epoch); });
  footprint_.forget();
  for (const NodeWork* work : signals_) {
    if (const auto* host = work->as<HostWork>()) cancel_host_node(*host);
  }
}

}  // namespace hipcheck
