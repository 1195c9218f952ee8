#include "report/rules/rules.h"

#include "base/text.h"

namespace hipcheck {
namespace {

constexpr std::string_view kOutOfBounds = "out-of-bounds";
constexpr std::string_view kUseAfterFree = "use-after-free";
constexpr std::string_view kDoubleFree = "double-free";
constexpr std::string_view kInvalidFree = "invalid-free";
constexpr std::string_view kMismatchedFree = "mismatched-free";
constexpr std::string_view kInvalidPointer = "invalid-pointer";
constexpr std::string_view kInvalidPitch = "invalid-pitch";
constexpr std::string_view kInvalidFormat = "invalid-format";
constexpr std::string_view kInvalidArgument = "invalid-argument";
constexpr std::string_view kInvalidHandle = "invalid-handle";
constexpr std::string_view kWrongDirection = "wrong-direction";
constexpr std::string_view kOverlap = "overlap";
constexpr std::string_view kLeak = kLeakKind;
constexpr std::string_view kStreamRace = "stream-race";
constexpr std::string_view kUninitializedRead = "uninitialized-read";
constexpr std::string_view kKernelOverrun = "kernel-overrun";
constexpr std::string_view kGpuFault = "gpu-fault";
constexpr std::string_view kApiError = "api-error";

constexpr RuleInfo kRules[] = {
#define RULE(name, id, kind, severity, summary, ...) {id, k##kind, Severity::k##severity, summary},
#include "report/rules/rule_table.h"
#undef RULE
};

}  // namespace

std::span<const RuleInfo> all_rules() { return kRules; }

const RuleInfo& rule_info(Rule rule) { return kRules[static_cast<unsigned>(rule)]; }

const RuleInfo* find_rule(std::string_view id) {
  for (const RuleInfo& rule : kRules) {
    if (same_name(rule.id, id)) return &rule;
  }
  return nullptr;
}

std::string_view severity_name(Severity severity) {
  constexpr std::string_view kNames[] = {"note", "warning", "error"};
  return kNames[static_cast<unsigned>(severity)];
}

}  // namespace hipcheck
