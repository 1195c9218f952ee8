// What the kernel checks do to a whole process, and where code objects come from.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

using testing::HasSubstr;
using testing::Not;

RUNTIME_SUITE(Kernels);

void expect_freed_argument(const CheckedRun& run, const std::string& argument) {
  const auto findings = run.report.with_rule("kernel-argument-freed");
  ASSERT_EQ(findings.size(), 1U) << run.transcript();
  EXPECT_THAT(findings[0].text, HasSubstr(argument));
}

TEST_P(Kernels, RegistrationAloneBeginsNoRun) {
  const TempDir logs;
  Command command = runtime().command({"kernel_probe", "idle"});
  command.env["LD_PRELOAD"] = build_path("libhipcheck.so") + ":" + command.env["LD_PRELOAD"];
  command.env["HIPCHECK_OPTIONS"] = "log_path=" + logs.file("log");
  const Outcome outcome = run(command);
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(files_in(logs.path()).empty());
}

TEST_P(Kernels, CompressedFatBinary) {
  if (runtime().major_version == 5) GTEST_SKIP() << "HIP 5 has no compressed bundles";
  expect_freed_argument(runtime().check({"kernel_probe_compressed", "stale"}),
                        "argument 1 of idle(int*)");
}

TEST_P(Kernels, CompiledAtRunTime) {
  const std::string library = runtime().major_version == 5 ? "/libamdhip64.so" : "/libhiprtc.so";
  expect_freed_argument(
      runtime().check({"kernel_probe", "compile", runtime().library_dir + library}), "argument 2");
}

TEST_P(Kernels, UnreadableCodeObjectIsCountedInTheSummary) {
  const CheckedRun run = runtime().check({"kernel_probe", "unreadable"}, "on_error=refuse");
  EXPECT_THAT(run.err, HasSubstr("not checked for a code object, because"));
  EXPECT_EQ(run.report.with_rule("launch-shape").size(), 1U) << run.transcript();
}

TEST_P(Kernels, TheRuntimesMessageAndAbortFollowAFault) {
  const CheckedRun run =
      runtime().check({"kernel_probe", "fault"}, "", {{"HIP_SKIP_ABORT_ON_GPU_ERROR", "0"}});
  EXPECT_EQ(run.report.with_rule("gpu-memory-fault").size(), 1U) << run.transcript();
  const size_t message = run.err.find("Memory access fault by GPU node");
  ASSERT_NE(message, std::string::npos) << run.transcript();
  EXPECT_LT(run.err.find("gpu-memory-fault"), message);
  EXPECT_EQ(run.signal, SIGABRT);
}

TEST_P(Kernels, TheSummarySaysThatChecksEndedWithAFault) {
  if (runtime().major_version < 7) GTEST_SKIP() << "a fault aborts the process";
  const CheckedRun run = runtime().check({"kernel_probe", "fault"});
  EXPECT_EQ(run.report.errors, 1U) << run.transcript();
  EXPECT_THAT(run.err, HasSubstr("later calls and leaks were not checked"));
  EXPECT_EQ(run.signal, 0);
  EXPECT_NE(run.exit_code, 0);
}

TEST_P(Kernels, GuardPagesSayWhenTheRuntimeLacksThem) {
  const CheckedRun run = runtime().check({"kernel_probe", "allocate"}, "guard_pages=1");
  EXPECT_EQ(run.exit_code, 0) << run.transcript();
  EXPECT_EQ(run.err.find("virtual memory API") != std::string::npos, runtime().major_version == 5)
      << run.transcript();
}

TEST_P(Kernels, AnotherProcessOpensMemoryThatHasRedzones) {
  const TempDir folder;
  const CheckedRun run =
      runtime().check({"kernel_probe", "share", folder.file("handle")}, "deep=1");
  EXPECT_EQ(run.out, "first=7 last=7 base=1 size=1000\n") << run.transcript();
  EXPECT_EQ(run.exit_code, 0) << run.transcript();
  EXPECT_EQ(run.report.warnings, 0U) << run.transcript();
}

TEST_P(Kernels, TheSummaryNamesTheSettingOfACachingAllocator) {
  Command command = runtime().command({"kernel_probe", "allocate"});
  command.env["LD_PRELOAD"] += ":" + runtime().program("libc10_hip.so");
  EXPECT_THAT(run_checked(command).err, HasSubstr("PYTORCH_NO_HIP_MEMORY_CACHING=1"));
  command.env["PYTORCH_NO_HIP_MEMORY_CACHING"] = "1";
  EXPECT_THAT(run_checked(command).err, Not(HasSubstr("PYTORCH")));
}

TEST_P(Kernels, AnnotationsNeedNoLibraryAndFindThePreload) {
  Command command = runtime().command({"annotated"});
  EXPECT_EQ(run(command).out, "active=0 evaluations=1 leaks=0\n");
  command.env["LD_PRELOAD"] = build_path("libhipcheck.so");
  const Outcome preloaded = run(command);
  EXPECT_EQ(preloaded.out, "active=1 evaluations=1 leaks=0\n");
  EXPECT_EQ(preloaded.err, "");
}

TEST_P(Kernels, LaunchBoundsAreThoseOfTheDevicesTarget) {
  if (runtime().major_version < 6) GTEST_SKIP() << "built for HIP 6 and later";
  const CheckedRun run = runtime().check({"bounds_by_target"});
  ASSERT_EQ(run.report.findings.size(), 1U) << run.transcript();
  EXPECT_TRUE(contains(run.report.findings[0].text, "too_large() with 256 threads per block"));
  EXPECT_EQ(run.exit_code, kErrorExitCode);
}

}  // namespace
}  // namespace hipcheck::test
