#include "validators/graphs/branch_races.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "validators/ordering/race_words.h"
#include "validators/registry/block_text.h"

namespace hipcheck {
namespace {

// Whether branches can wait for each other without an edge.
bool has_gates(std::span<const Step> steps) {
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
           work->as<Hidden>();
  });
}

bool runs_code(const NodeWork& work) { return work.as<KernelWork>() || work.as<HostWork>(); }

class RaceReporter {
 public:
  RaceReporter(Check& check, std::span<const Step> steps)
      : check_(check),
        steps_(steps),
        gated_(has_gates(steps)),
        before_code_(steps_up_to(steps, &runs_code)),
        after_code_(steps_after(steps, &runs_code)) {}

  // Which of two unordered nodes is listed first is chance, so a free is named last.
  void report(const StepTouch& a, const StepTouch& b, uint64_t shared) {
    const bool in_order = b.touch.use != Use::kFree && a.touch.use != Use::kAllocate;
    report_in_order(in_order ? a : b, in_order ? b : a, shared);
  }

 private:
  bool may_signal(uint32_t from, uint32_t to) const {
    return before_code_[from] && after_code_[to];
  }

  void report_in_order(const StepTouch& later, const StepTouch& earlier, uint64_t shared) {
    const Touch &own = later.touch, &other = earlier.touch;
    const Rule rule = race_rule(other.use, own.use, Wait::kNone);
    const RaceWeight weight = weigh_race(
        rule, is_kernel(own.use) || is_kernel(other.use), [&] { return gated_; },
        [&] {
          return may_signal(earlier.step, later.step) || may_signal(later.step, earlier.step);
        });
    const Origin origin = steps_[earlier.step].work->origin;
    check_.node = steps_[later.step].work->origin;
    check_.report(rule, weight.severity, [&](Finding& finding) {
      const uint64_t base = is_handle(own.block->kind) ? 0 : own.block->base;
      finding.message =
          fmt::format("a node {} {}, which another {}, and neither depends on the other",
                      verb_of(own.use), own.name, verb_of(other.use));
      const auto side = [&](const Touch& touch) {
        return fmt::format("{} {}", verb_of(touch.use), describe_bytes(touch.region, base));
      };
      finding.details = {
          {"this", side(own)},
          {"other", side(other)},
          {"shared",
           describe_shared(own.region, other.region, shared, base) + " of " + describe(*own.block)},
          {"fix",
           "hipGraphAddDependencies, or hipEventRecord and hipStreamWaitEvent in a capture"}};
      if (weight.doubt) finding.details.push_back({"unless", weight.doubt});
      finding.related.push_back({"made", origin.api, origin.stack, "other node"});
      add_provenance(finding, *own.block);
    });
    check_.node = {};
  }

  Check& check_;
  std::span<const Step> steps_;
  bool gated_;
  std::vector<bool> before_code_;
  std::vector<bool> after_code_;
};

}  // namespace

void check_branch_races(Check& check, std::span<const Step> steps,
                        std::span<const StepTouch> touches) {
  std::optional<RaceReporter> reporter;
  find_branch_races(steps, touches,
                    [&](const StepTouch& later, const StepTouch& earlier, uint64_t shared) {
                      if (!reporter) reporter.emplace(check, steps);
                      reporter->report(later, earlier, shared);
                    });
}

}  // namespace hipcheck
