// Hostile processes: no crash, hang, lost finding or false error.
#include <csignal>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

RUNTIME_SUITE(Hostile);

// Each program makes the same one mistake.
void expect_the_overrun(const CheckedRun& run, int exit_code = kErrorExitCode, uint64_t count = 1) {
  SCOPED_TRACE(run.transcript());
  EXPECT_EQ(run.exit_code, exit_code);
  const auto overruns = run.report.with_rule("copy-past-end");
  ASSERT_EQ(overruns.size(), 1U);
  EXPECT_EQ(overruns[0].count, count);
  for (const Finding& finding : run.report.findings) {
    EXPECT_TRUE(finding.rule == "copy-past-end" || finding.severity == "note") << finding.rule;
  }
}

void expect_the_line(const CheckedRun& run) {
  const std::string file = "tests/programs/hostile/hostile.h";
  for (const Finding& finding : run.report.with_rule("copy-past-end")) {
    EXPECT_TRUE(has_line(finding.stack, file, line_of(file, "// the mistake"))) << run.transcript();
  }
}

void expect_all_is_found(const Runtime& runtime, const Strings& modes) {
  for (const std::string& mode : modes) {
    const CheckedRun run = runtime.check({"hostile", mode});
    expect_the_overrun(run);
    expect_the_line(run);
  }
}

TEST_P(Hostile, ThirtyTwoThreads) {
  expect_the_overrun(runtime().check({"hostile", "crowd"}), kErrorExitCode, 32);
}

TEST_P(Hostile, Forks) {
  expect_all_is_found(runtime(), {"fork_among_threads", "vfork_and_spawn", "failed_exec"});
}

TEST_P(Hostile, AbruptEnds) {
  expect_all_is_found(runtime(), {"underscore_exit", "quick_exit_after_an_error"});
  expect_the_overrun(runtime().check({"hostile", "killed_after_an_error"}), 128 + SIGKILL);
}

TEST_P(Hostile, ExitOnAnotherThread) {
  if (runtime().major_version == 6) GTEST_SKIP() << "HIP 6.3 crashes in its own destructors";
  expect_all_is_found(runtime(), {"exit_from_a_thread", "main_thread_ends_first"});
}

// The exit status is the new program's, but its log does not replace the old one's.
TEST_P(Hostile, Exec) {
  expect_the_overrun(runtime().check({"hostile", "exec_after_an_error"}), 0);
}

TEST_P(Hostile, ExitingThreads) {
  expect_all_is_found(runtime(), {"thread_local_destructor", "pthread_key_destructor",
                                  "cancelled_thread", "many_short_threads"});
}

TEST_P(Hostile, StaticConstructorsAndDestructors) {
  Strings moments{"library_constructor", "constructor", "exit_handler", "destructor"};
  if (runtime().major_version >= 6) moments.emplace_back("library_destructor");
  for (const std::string& moment : moments) {
    const CheckedRun run = runtime().check({"hostile_statics"}, "", {{"OVERRUN_IN", moment}});
    expect_the_overrun(run);
    expect_the_line(run);
  }
}

CheckedRun run_loader(const Runtime& runtime, const std::string& mode) {
  return runtime.check({"hostile_loader", mode, runtime.program("libhostile_library.so"),
                        runtime.library_dir + "/libamdhip64.so"},
                       "", {{"OVERRUN_IN", "unloading"}});
}

TEST_P(Hostile, AnUnloadedLibraryOnARecordedStack) {
  const CheckedRun run = run_loader(runtime(), "library");
  ASSERT_NO_FATAL_FAILURE(expect_the_overrun(run));
  const std::string file = "tests/programs/hostile/library.cpp";
  EXPECT_TRUE(has_line(run.report.with_rule("copy-past-end")[0].related.at(0).stack, file,
                       line_of(file, "// in the library")))
      << run.transcript();
}

TEST_P(Hostile, ReloadedRuntime) { expect_the_overrun(run_loader(runtime(), "runtime")); }

TEST_P(Hostile, Descriptors) {
  expect_all_is_found(runtime(), {"closed_stderr", "stderr_is_a_broken_pipe",
                                  "closes_all_descriptors", "no_descriptor_is_left"});
  const CheckedRun run = runtime().check({"hostile", "stderr_to_stdout"});
  EXPECT_TRUE(run.out.empty() && contains(run.err, "[copy-past-end]")) << run.transcript();
}

TEST_P(Hostile, SignalHandlers) {
  expect_all_is_found(runtime(), {"own_fault_handler", "signal_storm"});
}

TEST_P(Hostile, SmallStacks) {
  expect_all_is_found(runtime(), {"small_thread_stack", "coroutine_on_the_heap"});
}

TEST_P(Hostile, AddressSpaceLimit) {
  expect_all_is_found(runtime(), {"address_space_runs_out"});
  // From the start, with little more room than a small program needs.
  const Outcome shell = run({{"/bin/sh", "-c", "ulimit -v 16000 && exec /bin/echo fits"},
                             {{"LD_PRELOAD", preload_library()}}});
  EXPECT_EQ(shell.out + shell.err, "fits\n");
}

}  // namespace
}  // namespace hipcheck::test
