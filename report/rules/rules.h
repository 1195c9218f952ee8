#pragma once
#include <cstdint>
#include <span>
#include <string_view>

namespace hipcheck {

enum class Severity : uint8_t { kNote, kWarning, kError };

enum class Rule : uint16_t {
#define RULE(name, ...) k##name,
#include "report/rules/rule_table.h"
#undef RULE
};

constexpr Severity default_severity(Rule rule) {
  constexpr Severity kSeverities[] = {
#define RULE(name, id, kind, severity, ...) Severity::k##severity,
#include "report/rules/rule_table.h"
#undef RULE
  };
  return kSeverities[static_cast<unsigned>(rule)];
}

// The count of a leak finding is of blocks, not of occurrences.
inline constexpr std::string_view kLeakKind = "leak";

struct RuleInfo {
  std::string_view id;
  std::string_view kind;
  Severity severity;
  std::string_view summary;
};

std::span<const RuleInfo> all_rules();
const RuleInfo& rule_info(Rule rule);
// Null if there is none, as in a log from a later version.
const RuleInfo* find_rule(std::string_view id);
std::string_view severity_name(Severity severity);

}  // namespace hipcheck
