#include "validators/checks/races/race_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.h"
#include "validators/context/block_findings.h"

namespace hipcheck {
namespace {

// Offsets count from `base`.
std::string describe_bytes(const Region& region, uint64_t base) {
  std::string range =
      fmt::format("bytes {} to {}", grouped(region.base - base), grouped(region.end() - 1 - base));
  if (region.rows == 1) return range;
  return fmt::format("{} of {} at pitch {}, within {}",
                     counted(uint64_t{region.rows} * region.slices, "row"),
                     bytes_text(region.width), grouped(region.pitch), range);
}

std::string describe_shared(const Region& own, const Region& other, uint64_t first, uint64_t base) {
  if (own.rows == 1 && other.rows == 1) {
    return describe_bytes({first, std::min(own.end(), other.end()) - first}, base);
  }
  return fmt::format("bytes from {} on", grouped(first - base));
}

}  // namespace

Rule race_rule(AccessKind earlier, AccessKind later, Wait order) {
  if (is_kernel(earlier) && is_kernel(later)) return Rule::kKernelKernelRace;
  if (order == Wait::kIncidental) return Rule::kIncidentalWait;
  if (earlier == AccessKind::kAllocate) return Rule::kUseBeforeAsyncAlloc;
  if (later == AccessKind::kFree) return Rule::kAsyncFreeRace;
  return is_kernel(earlier) || is_kernel(later) ? Rule::kKernelCopyRace : Rule::kUnorderedAccess;
}

RaceWeight weigh_race(Rule rule, bool has_kernel, FunctionRef<bool()> is_gated,
                      FunctionRef<bool()> may_have_signalled) {
  const Severity severity = default_severity(rule);
  if (severity != Severity::kNote && is_gated()) {
    return {Severity::kNote, "a wait for a value, a semaphore or another process may order them"};
  }
  if (severity != Severity::kError) return {severity};
  if (has_kernel) return {Severity::kWarning, "the kernel may not use this argument"};
  if (may_have_signalled()) {
    return {Severity::kWarning, "later work may signal a flag that the host or a kernel polls"};
  }
  return {severity};
}

const char* verb_of(AccessKind kind) {
  constexpr std::array kVerbs = {"reads", "may read", "writes", "may write", "allocates", "frees"};
  return kVerbs[static_cast<size_t>(kind)];
}

void describe_race(Finding& finding, const Race& race) {
  const uint64_t base = is_handle(race.block->kind) ? 0 : race.block->base;
  const auto party = [&](const Race::Party& each) {
    return fmt::format("{} {}{}", verb_of(each.kind), describe_bytes(each.region, base),
                       each.where);
  };
  const std::string shared =
      describe_shared(race.own.region, race.other.region, race.first_shared_byte, base);
  finding.details = {{"this", party(race.own)},
                     {race.other_label, party(race.other)},
                     {"shared", shared + " of " + describe(*race.block)},
                     {"fix", race.fix}};
  if (race.doubt) finding.details.push_back({"unless", race.doubt});
}

}  // namespace hipcheck
