#include "validators/deep/guard_findings.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.h"
#include "report/live/run.h"
#include "report/options/options.h"
#include "validators/context/block_findings.h"

namespace hipcheck {
namespace {

std::string what_was_written(const Damage& damage, const BlockRecord& block) {
  if (damage.where == Damage::Where::kFreed) return "to " + describe(block) + " after it was freed";
  return fmt::format("{} {} {} of {}", damage.may_reach_further ? "at least" : "up to",
                     bytes_text(damage.reach),
                     damage.where == Damage::Where::kBefore ? "before the start" : "past the end",
                     describe(block));
}

Related launch_of(const Suspect& suspect) {
  return {"launched", suspect.origin.api, suspect.origin.stack,
          std::string(text_of(suspect.kernel->name))};
}

void add_suspects(Finding& finding, const std::vector<Suspect>& suspects) {
  for (const Suspect& suspect : suspects) {
    finding.details.push_back({"suspect", describe_passing(*suspect.parameter) + " points there"});
    if (&suspect != &suspects.front()) finding.related.push_back(launch_of(suspect));
    if (suspect.node_stack)
      finding.related.push_back({"made", 0, suspect.node_stack, "graph node"});
  }
  if (suspects.size() != 1 && !options().serialize_launches) {
    finding.details.push_back({"hint", "serialize_launches=1 finds the launch that did it"});
  }
}

void report_damage(const Damage& damage, const BlockRecord& block, Origin noticed) {
  std::vector<Suspect> suspects = damage.suspects;
  std::ranges::stable_partition(suspects, [](const Suspect& s) { return !s.parameter->read_only; });
  Origin origin = noticed.stack ? noticed : Origin{block.allocated_by, block.allocated_at};
  if (!suspects.empty()) origin = suspects.front().origin;
  const Rule rule =
      damage.where == Damage::Where::kFreed ? Rule::kAccessAfterFree : Rule::kRedzoneOverwritten;
  report({rule, Severity::kError, origin.api, origin.stack, block.allocated_at},
         [&](Finding& finding) {
           finding.message = fmt::format(
               "{} wrote {}",
               suspects.size() == 1 ? text_of(suspects.front().kernel->name) : "a kernel",
               what_was_written(damage, block));
           finding.details.push_back({"changed", bytes_text(damage.changed)});
           add_suspects(finding, suspects);
           add_provenance(finding, block);
           if (noticed.stack && noticed.stack != origin.stack) {
             finding.related.push_back({"noticed", noticed.api, noticed.stack});
           }
         });
}

void report_unwritten(const UnwrittenRead& read, const BlockRecord& block) {
  const auto describe_read = [&](Finding& finding) {
    if (read.scan.found_unwritten()) {
      finding.message =
          fmt::format("reads back {} that nothing wrote, or that came from such bytes",
                      bytes_text(read.scan.poisoned_bytes()));
      finding.details.push_back({"first", "at byte " + grouped(read.scan.first_offset())});
    } else {
      finding.message = "reads back sums that were added to memory that was never set";
    }
    finding.details.push_back(
        {"copies", fmt::format("{} from {}", bytes_text(read.bytes), describe(block))});
    for (const Suspect& writer : read.writers) finding.related.push_back(launch_of(writer));
    add_provenance(finding, block);
  };
  report({Rule::kUninitializedRead, Severity::kWarning, read.origin.api, read.origin.stack,
          block.allocated_at},
         describe_read);
}

}  // namespace

void report_guard_findings(const GuardFindings& found, Origin noticed) {
  for (const Damage& damage : found.damage) {
    if (const Block block = damage.block.get()) report_damage(damage, *block, noticed);
  }
  for (const UnwrittenRead& read : found.reads) {
    if (const Block block = read.block.get()) report_unwritten(read, *block);
  }
}

}  // namespace hipcheck
