#include "validators/context/check.h"

#include <utility>

#include "report/live/run.h"

namespace hipcheck {

namespace {

// FindingKey has only one spare stack, and it is never shown, so two are concatenated into it.
StackId joined(StackId first, StackId second) {
  if (first == 0 || second == 0) return first | second;
  std::vector<uintptr_t> frames(frames_of(first).begin(), frames_of(first).end());
  frames.insert(frames.end(), frames_of(second).begin(), frames_of(second).end());
  return intern_stack(frames);
}

}  // namespace

void Check::report(Rule rule, Severity severity, Describe describe, StackId other) {
  const FindingKey key{rule, severity, origin.api, origin.stack, joined(node.stack, other)};
  // Count the call once, even if both ends of a copy break the same rule.
  if (std::exchange(last_reported_, key) == key) return;
  const bool is_error = hipcheck::report(key, [&](Finding& finding) {
    if (node.stack) finding.related.push_back({"made", node.api, node.stack, "graph node"});
    describe(finding);
  });
  explained_ |= severity != Severity::kNote;
  if (is_error && !error_) error_ = rule;
}

void Check::report_null(const char* name) {
  report(Rule::kNullArgument,
         [&](Finding& finding) { finding.message = std::string(name) + " is null"; });
}

}  // namespace hipcheck
