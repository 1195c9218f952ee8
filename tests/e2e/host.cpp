// The host side beside other allocators, in optimised code, and in programs without HIP.
#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

RUNTIME_SUITE(Host);

void expect_only_the_device_overrun(const CheckedRun& run) {
  EXPECT_EQ(run.exit_code, kErrorExitCode) << run.transcript();
  EXPECT_EQ(run.out, "0 failures\n");
  EXPECT_EQ(run.report.errors, 1U) << run.transcript();
  // The kept block is behind a heap that hipcheck cannot search.
  EXPECT_EQ(run.report.warnings, run.report.with_rule("memory-leak").size()) << run.transcript();
}

TEST_P(Host, WorksBesideOtherAllocators) {
  for (const char* allocator : {"libjemalloc.so.2", "libtcmalloc_minimal.so.4"}) {
    const CheckedRun after = runtime().check({"heap_user"}, "", {{"LD_PRELOAD", allocator}});
    if (contains(after.err, "cannot be preloaded")) GTEST_SKIP() << allocator << " is missing";
    expect_only_the_device_overrun(after);

    Command before = runtime().command({"heap_user"});
    before.env["LD_PRELOAD"] =
        allocator + (":" + preload_library()) + ":" + before.env["LD_PRELOAD"];
    const Outcome outcome = run(before);
    EXPECT_EQ(outcome.exit_code, kErrorExitCode) << outcome.transcript();
    EXPECT_TRUE(contains(outcome.err, "1 error")) << outcome.transcript();
  }
}

TEST_P(Host, WorksBesideAProgramsOwnMalloc) {
  expect_only_the_device_overrun(runtime().check({"heap_user_own_malloc"}));
}

TEST_P(Host, WorksBesideAddressSanitizer) {
  const Environment env{{"ASAN_OPTIONS", "detect_leaks=0"}};  // the runtime has leaks of its own
  for (const char* program : {"heap_user_asan", "heap_user_static_asan"}) {
    expect_only_the_device_overrun(runtime().check({program}, "", env));
  }
}

// Over the do-nothing runtime, which has no leaks.
TEST_P(Host, LeavesNoLeakForLeakSanitizerToFind) {
  const CheckedRun run = run_checked({{runtime().program("clean_copy_asan")}});
  EXPECT_EQ(run.exit_code, 0) << run.transcript();
  EXPECT_EQ(run.report.calls_checked, 3U);
}

TEST_P(Host, SharedStackSlotsRaiseNoError) {
  for (const char* program : {"stack_slots_gcc", "stack_slots_clang"}) {
    const CheckedRun run = runtime().check({program});
    ASSERT_EQ(run.report.findings.size(), 1U) << run.transcript();
    EXPECT_TRUE(contains(run.report.findings[0].text, "stack variable 'flag'")) << run.transcript();
  }
}

void expect_unchanged(Command command) {
  const Outcome bare = run(command);
  ASSERT_EQ(bare.exit_code, 0) << bare.transcript();
  command.env["LD_PRELOAD"] = preload_library();
  const Outcome checked = run(command);
  EXPECT_EQ(checked.exit_code, 0) << checked.transcript();
  EXPECT_EQ(checked.out, bare.out);
  EXPECT_EQ(checked.err, bare.err);
}

TEST_P(Host, AForkingThreadedProgramWithoutHipIsUnchanged) {
  expect_unchanged({{runtime().program("heap_churn")}});
}

TEST(WithoutHip, ACompilerIsUnchanged) {
  expect_unchanged({{"/usr/bin/env", "c++", "-std=c++20", "-O2", "-S", "-o", "-",
                     source_path("tests/programs/host/heap_churn.cpp")}});
}

TEST(WithoutHip, PythonsSubprocessesAreUnchanged) {
  expect_unchanged({{"/usr/bin/env", "python3", "-c", R"(
import concurrent.futures, subprocess
def shout(n):
    return subprocess.run(["tr", "a", "A"], input=b"a" * n, capture_output=True).stdout.count(b"A")
with concurrent.futures.ThreadPoolExecutor(8) as pool:
    print(sum(pool.map(shout, range(0, 400_000, 10_000))))
)"}});
}

}  // namespace
}  // namespace hipcheck::test
