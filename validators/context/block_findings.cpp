#include "validators/context/block_findings.h"

#include <algorithm>

namespace hipcheck {

void report_on_block(Check& check, Rule rule, Severity severity, const BlockArgument& argument,
                     Describe describe, StackId other) {
  const auto describe_with_block = [&](Finding& finding) {
    describe(finding);
    const auto& [name, address, block] = argument;
    if (!block) return;
    // Facts come before advice.
    const auto advice = std::ranges::find_if(finding.details, [](const Detail& detail) {
      return detail.label == "fix" || detail.label == "unless";
    });
    const bool is_itself = is_handle(block->kind);
    finding.details.insert(
        advice, {name, is_itself ? "is " + hipcheck::describe(*block) : locate(address, *block)});
    add_provenance(finding, *block);
  };
  check.report(rule, severity, describe_with_block, other);
}

}  // namespace hipcheck
