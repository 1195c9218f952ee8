// The launcher as a stand-in for the program, without HIP.
#include <csignal>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

Outcome shell(const std::string& script) {
  return run({{"bash", "-c", script}, {{"HIPCHECK", build_path("hipcheck")}}});
}

TEST(Launcher, PassesArgumentsStreamsAndStatus) {
  const Outcome run = shell(
      R"(echo in | "$HIPCHECK" --deep sh -c 'cat; printf "[%s]" "$@"; exit 7' sh --help '' 'a b' --)");
  EXPECT_EQ(run.out, "in\n[--help][][a b][--]");
  EXPECT_EQ(run.exit_code, 7);
}

TEST(Launcher, KeepsThePreloadAndMergesOptions) {
  const Outcome run = run_hipcheck(
      {"--exitcode", "3", "--races=0", "--", "printenv", "LD_PRELOAD", "HIPCHECK_OPTIONS"},
      {{"LD_PRELOAD", "libm.so.6"}, {"HIPCHECK_OPTIONS", "exitcode=4:deep=1"}});
  EXPECT_EQ(run.out, preload_library() + ":libm.so.6\nexitcode=3:races=0:deep=1\n");
}

TEST(Launcher, DiesOfTheProgramsSignal) {
  EXPECT_EQ(run_hipcheck({"sh", "-c", "kill -SEGV $$"}).signal, SIGSEGV);
}

TEST(Launcher, PassesSignalsOn) {
  const TempDir folder;
  const Outcome run = shell("cd " + folder.path() + R"(; mkfifo ready
      "$HIPCHECK" sh -c 'trap "exit 9" TERM; echo > ready; while :; do sleep 0.05; done' &
      read < ready; kill -TERM $!; wait $!)");
  EXPECT_EQ(run.exit_code, 9) << run.transcript();
}

TEST(Launcher, SaysWhenNothingWasChecked) {
  const TempDir folder;
  const Outcome run = run_hipcheck({"true"}, {{"TMPDIR", folder.path()}});
  EXPECT_TRUE(contains(run.err, "no HIP call was checked")) << run.transcript();
  EXPECT_EQ(run.exit_code, 0);
  EXPECT_EQ(files_in(folder.path()), Strings{});
  EXPECT_EQ(run_hipcheck({"--require-calls", "true"}).exit_code, kErrorExitCode);
}

TEST(Launcher, IsNotNeededToRequireCalls) {
  EXPECT_EQ(run_checked({{"true"}}, "require_calls=1").exit_code, kErrorExitCode);
}

TEST(Launcher, NamesWhatIsWrongBeforeItRunsAnything) {
  const std::pair<Strings, const char*> cases[] = {
      {{"--gaurd-pages", "echo"}, "unknown option '--gaurd-pages'; did you mean '--guard-pages'?"},
      {{"--on-error", "abrot", "echo"}, "did you mean 'abort'?"},
      {{"--log-path", "%x", "echo"}, "bad '%x' in log_path"},
      {{"--suppressions", "/no/such", "echo"}, "cannot read /no/such"},
      {{"--baseline", "/no/such", "echo"}, "cannot read /no/such"},
      {{"--deep"}, "no program"},
      {{"report", "/no/such"}, "cannot read /no/such"},
      {{"report", "--fromat", "json", "x"}, "did you mean '--format'?"},
      {{"rules", "copy-past-edn"}, "did you mean 'copy-past-end'?"}};
  for (const auto& [arguments, message] : cases) {
    const Outcome run = run_hipcheck(arguments);
    EXPECT_TRUE(run.exit_code == 2 && run.out.empty() && contains(run.err, message))
        << run.transcript();
  }
  EXPECT_EQ(run_hipcheck({"/no/such"}).exit_code, 127);
  EXPECT_EQ(run_hipcheck({"/dev/null"}).exit_code, 126);
}

}  // namespace
}  // namespace hipcheck::test
