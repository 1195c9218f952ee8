#pragma once
#include <cstdint>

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

}  // namespace hipcheck
