// Turns the scenarios of one program into GoogleTest tests.
// Usage: scenario_driver RUNTIME PROGRAM [GoogleTest flags]
#include <algorithm>
#include <cstdio>

#include "tests/harness/scenario_list.h"

namespace hipcheck::test {
namespace {

constexpr int kSkippedExitCode = 77;

// A line that the scenario wrote with tell().
struct Mark {
  std::string file;
  int line;
  std::string text;
  auto operator<=>(const Mark&) const = default;
};

std::set<Mark> marks(const Outcome& outcome, const std::string& what) {
  std::set<Mark> found;
  for (const std::string& line : split(outcome.out, '\n')) {
    const Strings fields = split(line + "\t", '\t');
    if (fields.size() == 4 && fields[0].ends_with("@" + what))
      found.insert({fields[1], std::stoi(fields[2]), fields[3]});
  }
  return found;
}

void fail_at(const Mark& mark, const std::string& why) {
  ADD_FAILURE_AT(mark.file.c_str(), mark.line) << why;
}

// An empty role matches any.
bool relates_to(const Finding& finding, const Mark& mark) {
  return std::ranges::any_of(finding.related, [&](const Related& other) {
    return (mark.text.empty() || other.role == mark.text) &&
           has_line(other.stack, mark.file, mark.line);
  });
}

void expect_nothing_but(const std::string& rule, const Report& report) {
  for (const Finding& finding : report.findings)
    if (finding.severity != "note" && finding.rule != rule)
      ADD_FAILURE() << "unexpected " << finding.severity << " " << finding.rule << ": "
                    << finding.text;
}

void expect_silence(const Scenario& scenario, const CheckedRun& run) {
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_GT(run.report.calls_checked, 0U);
  EXPECT_TRUE(run.report.complete);
  expect_nothing_but("", run.report);
  EXPECT_TRUE(run.report.with_rule(scenario.rule).empty()) << "the correction breaks the rule too";
  for (const Mark& mark : marks(run, "failed")) fail_at(mark, mark.text);
}

// Returns the findings that point at a flagged line.
std::vector<Finding> expect_flagged_lines(const Scenario& scenario, const CheckedRun& run) {
  const std::set<Mark> flagged = marks(run, "flagged");
  EXPECT_FALSE(flagged.empty()) << "the buggy run reached no FLAGGED line";
  std::vector<Finding> matches;
  for (const Mark& mark : flagged) {
    const size_t before = matches.size();
    for (const Finding& finding : run.report.with_rule(scenario.rule))
      if (has_line(finding.stack, mark.file, mark.line) || relates_to(finding, mark))
        matches.push_back(finding);
    if (matches.size() == before) fail_at(mark, "no " + scenario.rule + " finding points here");
  }
  return matches;
}

void expect_bug(const Scenario& scenario, const CheckedRun& run) {
  const auto severities = rule_severities();
  ASSERT_TRUE(severities.contains(scenario.rule)) << "no rule is named " << scenario.rule;
  const std::string severity =
      scenario.severity.empty() ? severities.at(scenario.rule) : scenario.severity;

  const std::vector<Finding> matches = expect_flagged_lines(scenario, run);
  std::string text;
  for (const Finding& finding : matches) {
    EXPECT_EQ(finding.severity, severity) << finding.text;
    text += finding.text + "\n";
  }
  for (const std::string& part : scenario.says)
    EXPECT_TRUE(contains(text, part)) << "\"" << part << "\" is not in:\n" << text;
  for (const Mark& mark : marks(run, "related"))
    if (std::ranges::none_of(matches, [&](const Finding& f) { return relates_to(f, mark); }))
      fail_at(mark, "no \"" + mark.text + "\" stack points here");
  if (scenario.flags.contains("alone")) expect_nothing_but(scenario.rule, run.report);

  if (scenario.flags.contains("may_crash") && run.signal != 0) return;
  EXPECT_EQ(run.exit_code, run.report.errors > 0 ? kErrorExitCode : 0);
}

class ScenarioTest : public testing::Test {
 public:
  ScenarioTest(const Runtime& runtime, std::string program, Scenario scenario, bool buggy)
      : runtime_(runtime),
        program_(std::move(program)),
        scenario_(std::move(scenario)),
        buggy_(buggy) {}

  void TestBody() override {
    if (const std::string reason = scenario_.reason_to_skip(runtime_); !reason.empty())
      GTEST_SKIP() << reason;
    const CheckedRun run = runtime_.check({program_, scenario_.name, buggy_ ? "buggy" : "correct"},
                                          scenario_.options, scenario_.env);
    if (const auto skipped = marks(run, "skipped"); !skipped.empty())
      GTEST_SKIP() << skipped.begin()->text;
    EXPECT_FALSE(run.timed_out);
    for (const Mark& mark : marks(run, "untrue")) fail_at(mark, "not true: " + mark.text);
    if (buggy_)
      expect_bug(scenario_, run);
    else
      expect_silence(scenario_, run);
    if (HasFailure()) std::fputs(run.transcript().c_str(), stdout);
  }

 private:
  const Runtime& runtime_;
  std::string program_;
  Scenario scenario_;
  bool buggy_;
};

void register_runs(const Runtime& runtime, const std::string& program, const Scenario& scenario,
                   const std::string& suffix) {
  for (const bool buggy : {true, false}) {
    if (buggy && scenario.rule.empty()) continue;
    const std::string name = (buggy ? "buggy" : "correct") + suffix;
    testing::RegisterTest(
        scenario.name.c_str(), name.c_str(), nullptr, nullptr, program.c_str(), 0,
        [=, &runtime] { return new ScenarioTest(runtime, program, scenario, buggy); });
  }
}

void register_layouts(const Runtime& runtime, const std::string& program, Scenario scenario) {
  const bool on_gpu = runtime.device.empty();  // which has its own layout
  const bool packed = scenario.flags.contains("packed");
  if (on_gpu || !packed) register_runs(runtime, program, scenario, "");
  scenario.env["SOFTHSA_PACKED"] = "1";
  if (!on_gpu && (packed || scenario.flags.contains("both_layouts")))
    register_runs(runtime, program, scenario, "_packed");
}

}  // namespace
}  // namespace hipcheck::test

int main(int argc, char** argv) {
  using namespace hipcheck::test;
  testing::InitGoogleTest(&argc, argv);
  const auto runtime = std::ranges::find(runtimes(), argc == 3 ? argv[1] : "", &Runtime::name);
  if (runtime == runtimes().end()) {
    std::fputs("usage: scenario_driver hip5|hip6 PROGRAM [GoogleTest flags]\n", stderr);
    return 2;
  }
  if (!runtime->missing.empty()) {
    std::printf("skipped: %s\n", runtime->missing.c_str());
    return kSkippedExitCode;
  }
  for (const Scenario& scenario : list_scenarios(*runtime, argv[2]))
    register_layouts(*runtime, argv[2], scenario);
  if (RUN_ALL_TESTS() != 0) return 1;
  return testing::UnitTest::GetInstance()->successful_test_count() > 0 ? 0 : kSkippedExitCode;
}
