// hipcheck as a guest in someone's process: by default it only watches.
#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

RUNTIME_SUITE(Guest);

// Returns what both runs printed.
std::string expect_unnoticed(Command command) {
  const Outcome bare = run(command);
  const TempDir logs;
  command.env = {{"LD_PRELOAD", preload_library()},
                 {"HIPCHECK_OPTIONS", "log_path=" + logs.file("log")}};
  const Outcome checked = run(command);
  EXPECT_EQ(checked.exit_code, 0) << checked.transcript();
  EXPECT_EQ(checked.out, bare.out);
  EXPECT_EQ(checked.err, "");
  EXPECT_EQ(files_in(logs.path()), Strings{});
  return checked.out;
}

TEST(WithoutHip, LsRunsUnchanged) {
  EXPECT_TRUE(contains(expect_unnoticed({{"ls", source_path("tests")}}), "e2e"));
}

TEST_P(Guest, LeavesAPluginsUnwinderAndLoggerAlone) {
  EXPECT_EQ(expect_unnoticed(
                {{runtime().program("plugin_host"), runtime().program("libthrowing_plugin.so")}}),
            "plugin: caught thrown\nplugin: unwound\njoined\n");
}

TEST_P(Guest, WaitsForALibrarysStaticDestructor) {
  const CheckedRun run = runtime().check({"static_owner_user"});
  SCOPED_TRACE(run.transcript());
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(run.out, "freed with status 0\n");
  EXPECT_GE(run.report.calls_checked, 3U);
  EXPECT_TRUE(run.report.findings.empty());
}

TEST_P(Guest, KeepsResultsAndTheLastError) {
  const Outcome bare = run(runtime().command({"error_state"}));
  ASSERT_EQ(bare.exit_code, 0) << bare.transcript();
  for (const char* options : {"", "deep=1"}) {
    const CheckedRun checked = runtime().check({"error_state"}, options);
    EXPECT_EQ(checked.out, bare.out) << options;
    EXPECT_GE(checked.report.errors, 5U) << checked.transcript();
  }
}

}  // namespace
}  // namespace hipcheck::test
