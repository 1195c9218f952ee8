// Turns the scenarios of one program into GoogleTest tests.
// Usage: scenario_driver RUNTIME PROGRAM [GoogleTest flags]
#include <algorithm>
#include <cstdio>

#include "tests/harness/scenario_list.h"

namespace hipcheck::test {
namespace {

constexpr int kSkippedExitCode = 77;

// How the names of modules begin.
constexpr const char* kHipcheckModule = "libhipcheck.";
constexpr const char* kCrashOwners[] = {kHipcheckModule, "libamdhip64.", "libhsa-runtime64.",
                                        "libsofthsa.", "program"};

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

bool points_at(const Finding& finding, const Mark& mark) {
  return has_line(finding.stack, mark.file, mark.line);
}

bool relates_to(const Finding& finding, const Mark& mark) {
  return std::ranges::any_of(finding.related, [&](const Related& other) {
    return other.role == mark.text && has_line(other.stack, mark.file, mark.line);
  });
}

void fail_for(const Finding& finding, const std::string& why) {
  ADD_FAILURE() << why << " " << finding.severity << " " << finding.rule << ": " << finding.text;
}

void expect_nothing_but(const std::set<std::string>& rules, const Report& report) {
  for (const Finding& finding : report.findings)
    if (finding.severity != "note" && !rules.contains(finding.rule))
      fail_for(finding, "unexpected");
}

void expect_silence(const Scenario& scenario, const CheckedRun& run) {
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_GT(run.report.calls_checked, 0U);
  EXPECT_TRUE(run.report.complete);
  expect_nothing_but({}, run.report);
  EXPECT_TRUE(run.report.with_rule(scenario.rule).empty()) << "the correction breaks the rule too";
  for (const Mark& mark : marks(run, "failed")) fail_at(mark, mark.text);
}

void expect_flagged_lines(const Scenario& scenario, const CheckedRun& run) {
  const std::set<Mark> flagged = marks(run, "flagged");
  const std::vector<Finding> findings = run.report.with_rule(scenario.rule);
  EXPECT_FALSE(flagged.empty()) << "the buggy run reached no FLAGGED line";
  for (const Mark& mark : flagged)
    if (std::ranges::none_of(findings, [&](const Finding& f) { return points_at(f, mark); }))
      fail_at(mark, "no " + scenario.rule + " finding points here");
  for (const Finding& finding : findings)
    if (std::ranges::none_of(flagged, [&](const Mark& m) { return points_at(finding, m); }))
      fail_for(finding, "no FLAGGED line for");
}

void expect_other_rules(const Scenario& scenario, const Report& report) {
  std::set<std::string> rules = scenario.also;
  for (const std::string& rule : rules)
    EXPECT_FALSE(report.with_rule(rule).empty()) << "no " << rule << " finding for also()";
  rules.insert(scenario.rule);
  expect_nothing_but(rules, report);
}

// The innermost frame with an owner decides. libc and other libraries work for their caller, and
// hipcheck's wrappers are further out than the runtime that they forward to.
void expect_crash_outside_hipcheck(const CheckedRun& run) {
  const std::set<Mark> crashes = marks(run, "crashed");
  EXPECT_FALSE(crashes.empty()) << "signal " << run.signal << " has no known origin";
  const auto has_owner = [](const std::string& module) {
    return std::ranges::any_of(kCrashOwners, [&](auto name) { return module.starts_with(name); });
  };
  for (const Mark& crash : crashes) {
    const Strings modules = split(crash.text, ' ');
    const auto origin = std::ranges::find_if(modules, has_owner);
    if (origin == modules.end())
      ADD_FAILURE() << "the crash has no known origin: " << crash.text;
    else if (origin->starts_with(kHipcheckModule))
      ADD_FAILURE() << "the crash began in hipcheck: " << crash.text;
  }
}

void expect_bug(const Scenario& scenario, const CheckedRun& run) {
  const auto severities = rule_severities();
  ASSERT_TRUE(severities.contains(scenario.rule)) << "no rule is named " << scenario.rule;
  const std::string severity =
      scenario.severity.empty() ? severities.at(scenario.rule) : scenario.severity;

  expect_flagged_lines(scenario, run);
  const std::vector<Finding> matches = run.report.with_rule(scenario.rule);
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
  expect_other_rules(scenario, run.report);

  if (scenario.flags.contains("may_crash") && run.signal != 0)
    expect_crash_outside_hipcheck(run);
  else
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
    std::fputs("usage: scenario_driver RUNTIME PROGRAM [GoogleTest flags]\n", stderr);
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
