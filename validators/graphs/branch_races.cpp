#include "validators/graphs/branch_races.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "validators/checks/races/race_findings.h"
#include "validators/context/block_findings.h"

namespace hipcheck {
namespace {

// Whether branches may synchronise without an edge: by an event, a value or a semaphore.
bool has_hidden_waits(std::span<const Step> steps) {
  std::unordered_set<uint64_t> recorded;
  for (const Step& step : steps) {
    if (const NodeWork* work = step.active_work()) {
      recorded.insert(work->recorded_events.begin(), work->recorded_events.end());
    }
  }
  return std::ranges::any_of(steps, [&](const Step& step) {
    const NodeWork* work = step.active_work();
    if (!work) return false;
    const auto* wait = work->as<EventWait>();
    return (wait && recorded.contains(wait->event)) || work->as<NodeWork::Values>() ||
           work->as<HiddenSync>();
  });
}

bool runs_code(const NodeWork& work) { return work.as<KernelWork>() || work.as<HostWork>(); }

class RaceReporter {
 public:
  RaceReporter(Check& check, std::span<const Step> steps)
      : check_(check),
        steps_(steps),
        has_hidden_waits_(has_hidden_waits(steps)),
        before_code_(steps_up_to(steps, &runs_code)),
        after_code_(steps_after(steps, &runs_code)) {}

  // Unordered nodes come in arbitrary order, so always put an allocation first and a free last.
  void report(const StepAccess& a, const StepAccess& b, uint64_t shared) {
    const bool in_order =
        b.access.kind != AccessKind::kFree && a.access.kind != AccessKind::kAllocate;
    report_in_order(in_order ? a : b, in_order ? b : a, shared);
  }

 private:
  bool may_signal(uint32_t from, uint32_t to) const {
    return before_code_[from] && after_code_[to];
  }

  void report_in_order(const StepAccess& later, const StepAccess& earlier, uint64_t shared) {
    const Access &own = later.access, &other = earlier.access;
    const Rule rule = race_rule(other.kind, own.kind, Wait::kNone);
    const RaceWeight weight = weigh_race(
        rule, is_kernel(own.kind) || is_kernel(other.kind), [&] { return has_hidden_waits_; },
        [&] {
          return may_signal(earlier.step, later.step) || may_signal(later.step, earlier.step);
        });
    const Origin origin = steps_[earlier.step].work->origin;
    check_.node = steps_[later.step].work->origin;
    check_.report(
        rule, weight.severity,
        [&](Finding& finding) {
          finding.message =
              fmt::format("a node {} {}, which another {}, and neither depends on the other",
                          verb_of(own.kind), own.name, verb_of(other.kind));
          describe_race(
              finding,
              {{own.kind, own.region},
               "other",
               {other.kind, other.region},
               own.block,
               shared,
               "hipGraphAddDependencies, or hipEventRecord and hipStreamWaitEvent in a capture",
               weight.doubt});
          finding.related.push_back({"made", origin.api, origin.stack, "other node"});
          add_provenance(finding, *own.block);
        },
        origin.stack);
    check_.node = {};
  }

  Check& check_;
  std::span<const Step> steps_;
  bool has_hidden_waits_;
  std::vector<bool> before_code_;
  std::vector<bool> after_code_;
};

}  // namespace

void check_branch_races(Check& check, std::span<const Step> steps,
                        std::span<const StepAccess> accesses) {
  std::optional<RaceReporter> reporter;
  find_branch_races(steps, accesses,
                    [&](const StepAccess& later, const StepAccess& earlier, uint64_t shared) {
                      if (!reporter) reporter.emplace(check, steps);
                      reporter->report(later, earlier, shared);
                    });
}

}  // namespace hipcheck
