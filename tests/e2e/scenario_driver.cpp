// The scenarios guard the product only as far as their driver rejects what is wrong.
#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

RUNTIME_SUITE(Driver);

Outcome judge(const Runtime& runtime, const std::string& scenario) {
  return run({{build_path("tests/harness/scenario_driver"), runtime.name, "verdicts",
               "--gtest_filter=" + scenario + ".buggy"}});
}

void expect_rejected(const Runtime& runtime, const std::string& scenario, const std::string& why) {
  const Outcome outcome = judge(runtime, scenario);
  EXPECT_EQ(outcome.exit_code, 1) << outcome.transcript();
  EXPECT_TRUE(contains(outcome.out, why)) << outcome.transcript();
}

void expect_accepted(const Runtime& runtime, const std::string& scenario) {
  const Outcome outcome = judge(runtime, scenario);
  EXPECT_EQ(outcome.exit_code, 0) << outcome.transcript();
}

TEST_P(Driver, WantsExactlyTheNamedRules) {
  expect_rejected(runtime(), "another_rule", "unexpected error fill-past-end");
  expect_rejected(runtime(), "named_rule_missing", "no fill-past-end finding for also()");
  expect_accepted(runtime(), "another_rule_named");
}

TEST_P(Driver, WantsExactlyTheMarkedLines) {
  expect_rejected(runtime(), "line_not_flagged", "no FLAGGED line for");
  expect_rejected(runtime(), "related_line_flagged", "no freed-twice finding points here");
  expect_rejected(runtime(), "wrong_role", "no \"allocated\" stack points here");
}

TEST_P(Driver, RejectsACrashInHipcheck) {
  expect_rejected(runtime(), "fault_in_hipcheck", "began in hipcheck: libhipcheck.so");
  expect_rejected(runtime(), "fault_in_libc_for_hipcheck", "began in hipcheck: libc.so");
  expect_rejected(runtime(), "abort_in_hipcheck", "began in hipcheck: libc.so");
  expect_rejected(runtime(), "killed_without_a_trace", "no known origin");
}

TEST_P(Driver, AcceptsACrashElsewhere) {
  expect_accepted(runtime(), "fault_in_the_runtime");
  expect_accepted(runtime(), "abort_in_the_program");
  expect_accepted(runtime(), "wild_call_in_the_program");
}

}  // namespace
}  // namespace hipcheck::test
