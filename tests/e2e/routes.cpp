// Every way in which a program reaches HIP without linking it.
#include <filesystem>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

std::string null_runtime() {
  return build_path("tests/benchmarks/null_runtime/null_hip/libamdhip64.so");
}

class Routes : public RuntimeTest {
 protected:
  static std::string library() { return runtime().library_dir + "/libamdhip64.so"; }
  static std::string plugin() { return runtime().program("libroute_plugin.so"); }

  static void expect_double_free(const CheckedRun& run, const std::string& by = "loader") {
    const std::string source = "tests/programs/routes/route_" + by + ".cpp";
    ASSERT_EQ(run.report.with_rule("freed-twice").size(), 1U) << run.transcript();
    EXPECT_EQ(run.report.errors, 1U) << run.transcript();
    EXPECT_EQ(run.exit_code, kErrorExitCode) << run.transcript();
    EXPECT_TRUE(has_line(run.report.with_rule("freed-twice")[0].stack, source,
                         line_of(source, "the " + by + "'s second free")))
        << run.transcript();
  }

  static CheckedRun expect_same_output_as_bare(const Strings& argv) {
    const Outcome bare = run(runtime().command(argv));
    EXPECT_EQ(bare.exit_code, 0) << bare.transcript();
    CheckedRun checked = run_checked(runtime().command(argv));
    EXPECT_EQ(checked.out, bare.out) << checked.transcript();
    return checked;
  }

  // `preloads` are the tracer and hipcheck, in either order.
  static void expect_traced_and_checked(const std::string& preloads, const Environment& env) {
    const TempDir logs;
    Command command = runtime().command({"route_loader", "plugin", plugin()}, env);
    command.env["LD_PRELOAD"] = preloads + ":" + command.env["LD_PRELOAD"];
    if (!env.contains("TRACER_RUNTIME")) command.env["LD_PRELOAD"] += ":" + library();
    command.env["HIPCHECK_OPTIONS"] = "log_path=" + logs.file("log");
    const Outcome outcome = run(command);
    EXPECT_EQ(outcome.out, "traced hipFree\ntraced hipFree\n") << outcome.transcript();
    EXPECT_EQ(read_report(logs.path()).with_rule("freed-twice").size(), 1U) << outcome.transcript();
  }
};
INSTANTIATE_TEST_SUITE_P(, Routes, testing::ValuesIn(runtimes()),
                         testing::PrintToStringParamName());

TEST_P(Routes, LookupByHandle) {
  expect_double_free(runtime().check({"route_loader", "handle", library()}));
}

TEST_P(Routes, LookupByDefaultInARuntimeLoadedLate) {
  expect_double_free(runtime().check({"route_loader", "default", library()}));
}

TEST_P(Routes, PluginThatLinksHip) {
  for (const char* route : {"plugin", "global-plugin"}) {
    expect_double_free(runtime().check({"route_loader", route, plugin()}), "plugin");
  }
}

TEST_P(Routes, GetProcAddress) {
  if (runtime().major_version < 6) GTEST_SKIP() << "it came with HIP 6.2";
  expect_double_free(runtime().check({"route_loader", "proc-address", library()}));
}

TEST_P(Routes, GetDriverEntryPoint) {
  if (runtime().major_version < 7) GTEST_SKIP() << "it came with HIP 7";
  expect_double_free(runtime().check({"route_loader", "driver-entry-point", library()}));
}

TEST_P(Routes, RuntimeBundledUnderAnotherName) {
  const TempDir folder;
  std::filesystem::copy_file(library(), folder.file("libgpu-1a2b3c.so"));
  expect_double_free(runtime().check({"route_loader", "handle", folder.file("libgpu-1a2b3c.so")},
                                     "", {{"LD_LIBRARY_PATH", runtime().library_dir}}));
}

TEST_P(Routes, PythonCtypes) {
  const CheckedRun run = runtime().check(
      {"/usr/bin/python3", source_path("tests/programs/routes/double_free.py"), library()});
  ASSERT_EQ(run.report.with_rule("freed-twice").size(), 1U) << run.transcript();
  EXPECT_GT(run.report.with_rule("freed-twice")[0].stack.size(), 4U) << run.transcript();
  EXPECT_EQ(run.exit_code, kErrorExitCode);
}

TEST_P(Routes, RuntimeClosedAndLoadedAgain) {
  expect_double_free(expect_same_output_as_bare({"route_loader", "reload", library(), library()}));
}

TEST_P(Routes, RuntimeReplacedByAnother) {
  const CheckedRun run = expect_same_output_as_bare(
      {"route_loader", "reload", null_runtime(), null_runtime(), library()});
  EXPECT_TRUE(run.out.starts_with("unloaded\nunloaded\n")) << run.transcript();
}

TEST_P(Routes, EachOfTwoRuntimesKeepsItsOwnCallers) {
  const CheckedRun run = expect_same_output_as_bare(
      {"route_loader", "in-turn", plugin(), runtime().program("libroute_null_plugin.so")});
  EXPECT_EQ(run.exit_code, 0) << run.transcript();
  EXPECT_TRUE(contains(run.err, "second HIP runtime")) << run.transcript();
}

TEST_P(Routes, ProbesAndTheirErrorsAreAsWithoutHipcheck) {
  expect_same_output_as_bare({"route_loader", "probe", library(), plugin()});
}

TEST_P(Routes, TracerBeforeOrAfterHipcheck) {
  const std::string tracer = runtime().program("libroute_tracer.so");
  for (const Environment& env : {Environment{}, Environment{{"TRACER_RUNTIME", library()}}}) {
    expect_traced_and_checked(tracer + ":" + preload_library(), env);
    expect_traced_and_checked(preload_library() + ":" + tracer, env);
  }
}

TEST_P(Routes, CapturingStacksOpensNoDescriptor) {
  const Command command = runtime().command({"route_loader", "descriptors", null_runtime()});
  Command checked = command;
  checked.env["LD_PRELOAD"] = preload_library() + ":" + checked.env["LD_PRELOAD"];
  const Outcome outcome = run(checked);
  EXPECT_TRUE(contains(outcome.err, "main")) << outcome.transcript();
  EXPECT_EQ(outcome.out, run(command).out);
}

TEST_P(Routes, AnAddressThatPythonKeepsAsANumberIsNoError) {
  const CheckedRun run = runtime().check({"/usr/bin/python3", "-c", R"(
import ctypes, sys
def allocate():
    pointer = ctypes.c_void_p()
    ctypes.CDLL(sys.argv[1]).hipMalloc(ctypes.byref(pointer), ctypes.c_size_t(4096))
    return pointer.value
POOL = [allocate() for _ in range(8)]
)",
                                          runtime().library_dir + "/libamdhip64.so"});
  EXPECT_EQ(run.exit_code, 0) << run.transcript();
  EXPECT_TRUE(contains(run.err, "as a number in an interpreter")) << run.transcript();
}

}  // namespace
}  // namespace hipcheck::test
