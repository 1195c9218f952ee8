// What a finding does to the run: exit status, on_error, counting, and the log after a crash.
#include <csignal>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

RUNTIME_SUITE(Verdict);

TEST_P(Verdict, ACleanRunEndsWithASummary) {
  const CheckedRun run = runtime().check({"misbehave", "nothing"});
  SCOPED_TRACE(run.transcript());
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(run.report.calls_checked, 2U);
  EXPECT_TRUE(contains(run.err, "2 HIP calls checked"));
}

TEST_P(Verdict, AnErrorFailsARunThatWouldHavePassed) {
  EXPECT_EQ(runtime().check({"misbehave", "overlap"}).exit_code, kErrorExitCode);
  EXPECT_EQ(runtime().check({"misbehave", "overlap"}, "exitcode=3").exit_code, 3);
  EXPECT_EQ(runtime().check({"misbehave", "overlap"}, "exitcode=0").exit_code, 0);
}

TEST_P(Verdict, TheProgramsOwnFailureIsKept) {
  EXPECT_EQ(runtime().check({"misbehave", "overlap", "7"}).exit_code, 7);
}

TEST_P(Verdict, AWarningFailsOnlyOnRequest) {
  EXPECT_EQ(runtime().check({"misbehave", "warning"}).exit_code, 0);
  EXPECT_EQ(runtime().check({"misbehave", "warning"}, "warnings_as_errors=1").exit_code,
            kErrorExitCode);
}

TEST_P(Verdict, ContinueForwardsTheCall) {
  EXPECT_EQ(runtime().check({"misbehave", "overlap"}).out, "hipSuccess hipSuccess hipSuccess a\n");
}

TEST_P(Verdict, RefuseReturnsAnErrorInstead) {
  const CheckedRun run = runtime().check({"misbehave", "overlap"}, "on_error=refuse");
  EXPECT_EQ(run.out, "hipErrorInvalidValue hipErrorInvalidValue hipSuccess b\n");
  EXPECT_EQ(run.exit_code, kErrorExitCode);
}

TEST_P(Verdict, AbortStopsAtTheFirstError) {
  const CheckedRun run = runtime().check({"misbehave", "repeat"}, "on_error=abort");
  SCOPED_TRACE(run.transcript());
  EXPECT_EQ(run.signal, SIGABRT);
  ASSERT_EQ(run.report.findings.size(), 1U);
  EXPECT_EQ(run.report.findings[0].count, 1U);
}

TEST_P(Verdict, AbortIgnoresWarnings) {
  EXPECT_EQ(runtime().check({"misbehave", "warning"}, "on_error=abort").exit_code, 0);
}

TEST_P(Verdict, EqualFindingsAreShownOnceAndCounted) {
  const CheckedRun run = runtime().check({"misbehave", "repeat"});
  SCOPED_TRACE(run.transcript());
  ASSERT_EQ(run.report.findings.size(), 2U);
  EXPECT_EQ(run.report.findings[0].count, 50U);
  EXPECT_EQ(run.report.findings[1].count, 1U);
  int headlines = 0;
  for (const std::string& line : split(run.err, '\n'))
    headlines += contains(line, "ERROR out-of-bounds [fill-past-end] in hipMemset");
  EXPECT_EQ(headlines, 2);
}

TEST_P(Verdict, ACallThatBreaksARuleAtBothEndsCountsOnce) {
  const CheckedRun run = runtime().check({"misbehave", "both_ends"});
  EXPECT_EQ(run.report.with_rule("wrong-copy-kind").at(0).count, 1U) << run.transcript();
}

TEST_P(Verdict, LeaksAreGroupedBySiteLargestFirst) {
  const CheckedRun run = runtime().check({"misbehave", "leak"});
  std::vector<uint64_t> blocks;
  for (const Finding& leak : run.report.with_rule("memory-leak")) blocks.push_back(leak.count);
  EXPECT_EQ(blocks, (std::vector<uint64_t>{1, 2, 4})) << run.transcript();
  EXPECT_EQ(runtime().check({"misbehave", "leak"}, "detect_leaks=0").exit_code, 0);
}

TEST_P(Verdict, AFindingOutlivesACrashInItsCall) {
  const CheckedRun run = runtime().check({"misbehave", "crash"});
  SCOPED_TRACE(run.transcript());
  if (run.signal == 0 && runtime().device.empty()) GTEST_SKIP() << "this GPU's runtime survived";
  EXPECT_NE(run.signal, 0);
  EXPECT_FALSE(run.report.complete);
  const std::string source = "tests/programs/verdict/misbehave.cpp";
  const int line = line_of(source, "hipMemcpy(gone");
  EXPECT_TRUE(has_line(run.report.findings.at(0).stack, source, line));
  EXPECT_TRUE(contains(run.err, "misbehave.cpp:" + std::to_string(line)));
}

TEST_P(Verdict, AMisspeltOptionStopsTheRun) {
  const CheckedRun run = runtime().check({"misbehave", "overlap"}, "detect_leeks=0");
  EXPECT_NE(run.exit_code, 0);
  EXPECT_EQ(run.out, "");
  EXPECT_TRUE(contains(run.err, "detect_leeks") && contains(run.err, "detect_leaks")) << run.err;
}

}  // namespace
}  // namespace hipcheck::test
