#include <filesystem>

#include "tests/harness/scenario_list.h"

namespace hipcheck::test {
namespace {

void cross_off_rules(const Runtime& runtime, std::map<std::string, std::string>& rules) {
  for (const std::filesystem::path source : files_in(source_path("tests/scenarios"))) {
    if (source.extension() != ".cpp" && source.extension() != ".hip") continue;
    for (const Scenario& scenario : list_scenarios(runtime, source.stem()))
      if (scenario.reason_to_skip(runtime).empty()) rules.erase(scenario.rule);
  }
}

TEST(RuleCoverage, EveryRuleHasABugScenario) {
  auto uncovered = rule_severities();
  std::string missing;
  for (const Runtime& runtime : runtimes()) {
    missing += runtime.missing;
    if (runtime.missing.empty()) cross_off_rules(runtime, uncovered);
  }
  if (!uncovered.empty() && !missing.empty()) GTEST_SKIP() << missing;
  for (const auto& [rule, severity] : uncovered) ADD_FAILURE() << "no BUG scenario for " << rule;
}

}  // namespace
}  // namespace hipcheck::test
