// The product itself under ThreadSanitizer and AddressSanitizer, in hostile programs.
#include <unistd.h>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

class Sanitized : public testing::TestWithParam<std::string> {};

TEST_P(Sanitized, FindsTheOverrunAndHasNoFaultOfItsOwn) {
  const std::string program = build_path("tests/sanitized/hostile_" + GetParam());
  if (access(program.c_str(), X_OK) != 0) GTEST_SKIP() << "no HIP headers are installed";
  for (const char* mode : {"long_crowd", "many_short_threads", "thread_local_destructor",
                           "exit_from_a_thread", "closes_all_descriptors"}) {
    const TempDir logs;
    // hipcheck's state is never destroyed, and hangs from mappings that the leak check cannot see.
    const Environment env{
        {"HIPCHECK_OPTIONS", "log_path=" + logs.file("run")},
        {"ASAN_OPTIONS", "detect_leaks=0"},
        {"TSAN_OPTIONS", "suppressions=" + source_path("tests/sanitized/thread.supp")}};
    // gcc 12's sanitizers cannot cope with the address randomisation of recent kernels.
    const Outcome outcome = run({{"/usr/bin/setarch", "-R", program, mode}, env});
    SCOPED_TRACE(outcome.transcript());
    EXPECT_FALSE(contains(outcome.err, "Sanitizer"));
    EXPECT_EQ(outcome.exit_code, kErrorExitCode);
    const Report report = read_report(logs.path());
    EXPECT_EQ(report.errors, 1U);
    EXPECT_EQ(report.warnings, 0U);
    EXPECT_EQ(report.with_rule("copy-past-end").size(), 1U);
  }
}

INSTANTIATE_TEST_SUITE_P(, Sanitized, testing::Values("thread", "address"),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace hipcheck::test
