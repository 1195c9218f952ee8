// hipcheck does not damage the program, and says what it could not check.
#include <csignal>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

RUNTIME_SUITE(Harmless);

constexpr const char* kOverrun = "[copy-past-end]";

// Runs a script in which "$@" is the program, with no log and with `folder` as TMPDIR.
Outcome in_shell(const Runtime& runtime, const std::string& script, const std::string& mode,
                 const TempDir& folder) {
  Command command = runtime.command(
      {"/bin/bash", "-o", "pipefail", "-c", script, "bash", runtime.program("harmless"), mode},
      {{"TMPDIR", folder.path()}, {"HIPCHECK", build_path("hipcheck")}});
  command.env["CHECKED"] = preload_library() + ":" + command.env["LD_PRELOAD"];
  return run(command);
}

TEST_P(Harmless, FindingsFollowTheStderrThatWasGiven) {
  const TempDir folder;
  const Outcome file =
      in_shell(runtime(), R"(LD_PRELOAD=$CHECKED "$@")", "data_file_on_descriptor_2", folder);
  EXPECT_TRUE(file.exit_code == kErrorExitCode && contains(file.err, kOverrun))
      << file.transcript();
  const Outcome pipe = in_shell(runtime(), R"(LD_PRELOAD=$CHECKED "$@" 2>&1 >/dev/null | cat)",
                                "stderr_kept_elsewhere", folder);
  EXPECT_TRUE(pipe.exit_code == kErrorExitCode && contains(pipe.out, kOverrun))
      << pipe.transcript();
}

TEST_P(Harmless, NoFindingIsLostWithStderr) {
  const TempDir folder;
  const Outcome alone = in_shell(
      runtime(),
      R"(LD_PRELOAD=$CHECKED "$@" 2>&1 >/dev/null | cat >&2; cat "$TMPDIR"/hipcheck.*.txt)",
      "data_file_on_descriptor_2", folder);
  EXPECT_TRUE(contains(alone.out, kOverrun) && alone.err.empty()) << alone.transcript();
  const Outcome launched = in_shell(runtime(), R"("$HIPCHECK" "$@" 2>&1 >/dev/null | cat)",
                                    "data_file_on_descriptor_2", folder);
  EXPECT_TRUE(contains(launched.out, kOverrun)) << launched.transcript();
}

TEST_P(Harmless, AFileThatInheritsTheInodeOfStderrIsLeftAlone) {
  const TempDir folder;
  const Outcome outcome =
      in_shell(runtime(), R"(cd "$TMPDIR"; (LD_PRELOAD=$CHECKED exec "$@" 2>err); wc -c <data)",
               "data_file_in_place_of_a_deleted_stderr", folder);
  EXPECT_EQ(outcome.out, "0\n") << outcome.transcript();
}

TEST_P(Harmless, TheLeakSearchInterruptsNoThread) {
  for (int round = 0; round < 5; ++round) {
    const CheckedRun run = runtime().check({"harmless", "thread_that_must_not_be_interrupted"});
    EXPECT_EQ(run.exit_code, 0) << run.transcript();
    EXPECT_EQ(run.report.with_rule("still-reachable").size(), 1U);
  }
}

TEST_P(Harmless, ADamagedLogIsWrittenAfresh) {
  for (const char* mode : {"truncates_the_log", "truncates_the_log_with_signals_blocked",
                           "truncates_the_log_with_signals_blocked_later",
                           "truncates_the_log_with_a_handler_of_its_own", "overwrites_the_log"}) {
    const TempDir folder;
    const std::string log = folder.file("log");
    Command command = runtime().command({"harmless", mode},
                                        {{"LOG", log}, {"HIPCHECK_OPTIONS", "log_path=" + log}});
    command.env["LD_PRELOAD"].insert(0, preload_library() + ":");
    const Outcome outcome = run(command);
    ASSERT_EQ(outcome.exit_code, kErrorExitCode) << outcome.transcript();
    const Report report = read_report(log);
    EXPECT_TRUE(report.complete && report.errors == 1 && report.calls_checked >= 11) << mode;
  }
}

TEST_P(Harmless, OtherBusErrorsStillEndTheProcess) {
  EXPECT_EQ(runtime().check({"harmless", "dies_of_a_bus_error"}).signal, SIGBUS);
}

TEST_P(Harmless, MallocFitsATinyStack) {
  const CheckedRun run = runtime().check({"harmless", "malloc_on_a_tiny_fibre"});
  EXPECT_EQ(run.exit_code, 0) << run.transcript();
}

TEST_P(Harmless, SeccompHidesNoOverrun) {
  const CheckedRun run = runtime().check({"harmless", "heap_overrun_under_seccomp"});
  EXPECT_EQ(run.exit_code, kErrorExitCode) << run.transcript();
  EXPECT_EQ(run.report.with_rule("host-buffer-overrun").size(), 1U);
}

TEST_P(Harmless, TheSummaryNamesChecksThatWereOff) {
  for (const std::string option : {"races=0", "host_heap=0", "detect_leaks=0"}) {
    const CheckedRun run = runtime().check({"harmless", "malloc_on_a_tiny_fibre"}, option);
    EXPECT_TRUE(contains(run.err, "because of " + option)) << run.transcript();
  }
  EXPECT_TRUE(
      contains(runtime().check({"harmless", "ends_at_once"}).err, "leaks were not checked"));
  const CheckedRun beside =
      runtime().check({"harmless", "ends_at_once"}, "", {{"LD_PRELOAD", "libjemalloc.so.2"}});
  if (contains(beside.err, "cannot be preloaded")) GTEST_SKIP() << "jemalloc is missing";
  EXPECT_TRUE(contains(beside.err, "allocator is not glibc's")) << beside.transcript();
}

TEST_P(Harmless, UnmappedPagesCostNothing) {
  const CheckedRun run = run_checked({{runtime().program("scattered_mappings")}});
  EXPECT_LT(std::stoi(run.out), 1024) << run.transcript();
}

TEST_P(Harmless, ASignalArrivesOnceHoweverItIsAddressed) {
  const auto expect_once = [](const std::string& send, const std::string& argument = "") {
    const TempDir folder;
    const std::string script = R"(mkfifo out; setsid "$0" "$1" "$2" >out & job=$!
        { read; sleep 0.05; )" +
                               send + "; cat; } <out";
    const Outcome outcome = run({{"bash", "-c", script, build_path("hipcheck"),
                                  runtime().program("counts_signals"), argument},
                                 {},
                                 folder.path()});
    EXPECT_EQ(outcome.out, "1\n") << outcome.transcript();
  };
  expect_once("kill -TERM $job");
  expect_once("kill -TERM -- -$job");
  expect_once("kill -TERM -- -$job", "after its own");
  expect_once("kill -TERM $job $(cat /proc/$job/task/$job/children)");
}

}  // namespace
}  // namespace hipcheck::test
