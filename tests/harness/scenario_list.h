// The scenarios that a program holds, as the driver sees them.
#pragma once
#include <set>

#include "tests/harness/runtime.h"

namespace hipcheck::test {

struct Scenario {
  std::string name;
  std::string rule;  // empty for a CORRECT one
  std::string severity;
  std::string options;
  Environment env;
  Strings says;
  std::set<std::string> also;  // further rules that the buggy run breaks
  int min_hip = 0;             // major * 100 + minor
  int max_hip = 9999;
  std::set<std::string> flags;  // attributes without a value

  std::string reason_to_skip(const Runtime& runtime) const;  // empty if it can run
};

std::vector<Scenario> list_scenarios(const Runtime& runtime, const std::string& program);

// Every rule's id and default severity.
std::map<std::string, std::string> rule_severities();

}  // namespace hipcheck::test
