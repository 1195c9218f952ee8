// hipcheck in a CI job: scripts, killed processes, MPI, CTest and the reports that come of them.
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

constexpr const char* kSource = "tests/programs/ci_runs/ci_job.cpp";

bool is_installed(const std::string& program) {
  return run({{"sh", "-c", "command -v " + program}}).exit_code == 0;
}

class CiRuns : public RuntimeTest {
 protected:
  static std::string job() { return runtime().program("ci_job"); }

  Outcome launch(Strings arguments, const Environment& env = {}) const {
    arguments.insert(arguments.begin(), {build_path("hipcheck"), "--log-path", logs});
    return run(runtime().command(arguments, env));
  }

  // The page as Chromium has it once `script` has run in it.
  std::string browse(const std::string& script) const {
    const std::string page = run_hipcheck({"report", "--format", "html", logs}).out;
    Strings argv = {"chromium",
                    "--headless",
                    "--disable-gpu",
                    "--disable-quic",
                    "--no-first-run",
                    "--disable-background-networking",
                    "--disable-component-update",
                    "--disable-sync",
                    "--user-data-dir=" + folder.file("profile"),
                    "--dump-dom",
                    folder.write("page.html", page + "<script>" + script + "</script>")};
    if (geteuid() == 0) argv.emplace_back("--no-sandbox");
    return run({argv}).out;
  }

  TempDir folder;
  std::string logs = folder.file("logs/");
};
INSTANTIATE_TEST_SUITE_P(, CiRuns, testing::ValuesIn(runtimes()),
                         testing::PrintToStringParamName());

TEST_P(CiRuns, AnErrorThatAScriptIgnoresFailsTheJob) {
  const Outcome run = launch({"sh", "-c", R"("$0"; "$0" overrun 2>/dev/null; true)", job()});
  EXPECT_EQ(run.exit_code, kErrorExitCode);
  const std::string line = std::to_string(line_of(kSource, "// the overrun"));
  EXPECT_TRUE(contains(run.err, "ci_job.cpp:" + line + ": copy-past-end")) << run.transcript();
  EXPECT_EQ(files_in(logs).size(), 2U);
}

TEST_P(CiRuns, ACleanRunWithoutALogPathHasOneSummary) {
  const Outcome outcome =
      run(runtime().command({build_path("hipcheck"), "--require-calls", job()}));
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_EQ(outcome.err.find("SUMMARY"), outcome.err.rfind("SUMMARY"));
  EXPECT_TRUE(contains(outcome.err, "1 HIP call checked")) << outcome.transcript();
}

TEST_P(CiRuns, AKilledProcessStillAnswers) {
  const Outcome run = launch({job(), "die"});
  ASSERT_EQ(run.signal, SIGKILL) << run.transcript();
  const int allocation = line_of(kSource, "// the allocation");

  const Report report = read_report(logs);
  EXPECT_FALSE(report.complete);
  ASSERT_EQ(report.findings.size(), 1U);
  EXPECT_EQ(report.findings[0].rule, "copy-past-end");
  EXPECT_TRUE(has_line(report.findings[0].related.at(0).stack, "ci_job.cpp", allocation));

  const Outcome text = run_hipcheck({"report", logs});
  for (const char* part :
       {"did not finish", "4,000 bytes in 1 allocation", "512-byte", "hipMemcpy of 4,004 bytes"}) {
    EXPECT_TRUE(contains(text.out, part)) << part << '\n' << text.out;
  }
  const Outcome explained = run_hipcheck({"explain", run.out, logs});
  EXPECT_TRUE(contains(explained.out, "is the start of a 4,000-byte")) << explained.transcript();
  EXPECT_TRUE(contains(explained.out, "ci_job.cpp:" + std::to_string(allocation)));
}

TEST_P(CiRuns, ALogIsSymbolisedElsewhereByBuildId) {
  const std::string copy = folder.file("ci_job");
  std::filesystem::copy(job(), copy);
  launch({copy, "overrun"});
  std::filesystem::copy(build_path("hipcheck"), copy,
                        std::filesystem::copy_options::overwrite_existing);
  const Outcome changed = run_hipcheck({"report", logs});
  EXPECT_TRUE(contains(changed.out, copy + " no longer matches")) << changed.out;
  EXPECT_TRUE(contains(changed.out, "#0 ??  ci_job+0x")) << changed.out;

  const Outcome found = run_hipcheck({"report", "--symbols", runtime().program(""), logs});
  EXPECT_TRUE(contains(found.out, "ci_job.cpp:") && !contains(found.out, "no longer")) << found.out;
}

TEST_P(CiRuns, DebugInformationMayBeKeptApart) {
  const std::string line = "overrun(bool)  tests/programs/ci_runs/ci_job.cpp:" +
                           std::to_string(line_of(kSource, "// the overrun"));
  const std::string stripped = folder.file("stripped");
  const std::string debug = folder.file("stripped.dbg");
  run({{"objcopy", "--only-keep-debug", "--compress-debug-sections", job(), debug}});
  run({{"objcopy", "--strip-all", "--add-gnu-debuglink", debug, job(), stripped}});
  for (const std::string& program : {stripped, runtime().program("ci_job_split_dwarf")}) {
    const Outcome outcome = launch({"--strip-path-prefix", source_path(""), program, "overrun"});
    EXPECT_TRUE(contains(outcome.err, line)) << outcome.transcript();
  }
}

TEST_P(CiRuns, ABaselineFailsOnlyOnWhatIsNew) {
  launch({job(), "overrun"});
  const std::string old = folder.file("old.json");
  EXPECT_EQ(run_hipcheck({"report", "--format", "json", "--output", old, logs}).exit_code,
            kErrorExitCode);
  EXPECT_EQ(launch({"--baseline", old, job(), "overrun"}).exit_code, 0);
  EXPECT_EQ(run_hipcheck({"report", "--baseline", old, logs}).exit_code, 0);
  EXPECT_EQ(launch({"--baseline", old, job(), "overrun", "leak"}).exit_code, kErrorExitCode);
  const Outcome later = run_hipcheck({"report", "--baseline", old, logs});
  EXPECT_TRUE(contains(later.out, "memory-leak") && !contains(later.out, "copy-past-end"))
      << later.out;
}

TEST_P(CiRuns, GeneratedSuppressionsHideTheirFindings) {
  launch({job(), "overrun", "leak", "hostile"});
  const std::string file =
      folder.write("known", run_hipcheck({"report", "--gen-suppressions", logs}).out);
  const Outcome again = launch({"--suppressions", file, job(), "overrun", "leak", "hostile"});
  EXPECT_EQ(again.exit_code, 0) << again.transcript();
  EXPECT_TRUE(contains(again.err, "3 suppressed")) << again.transcript();
  EXPECT_EQ(run_hipcheck({"report", "--suppressions", file, logs}).exit_code, 0);
}

TEST_P(CiRuns, RanksWithOneBugGiveOneFinding) {
  if (!is_installed("mpirun.openmpi")) GTEST_SKIP() << "needs Open MPI";
  logs += "rank.%r";
  const Outcome run = launch(
      {"mpirun.openmpi", "--allow-run-as-root", "--oversubscribe", "-n", "4", job(), "ranks=1,3"},
      {{"OMPI_MCA_orte_abort_on_non_zero_status", "0"}, {"OMPI_MCA_oob_tcp_if_include", "lo"}});
  EXPECT_NE(run.exit_code, 0);
  EXPECT_EQ(files_in(folder.file("logs")).size(), 4U) << run.transcript();
  const Outcome merged = run_hipcheck({"report", folder.file("logs")});
  EXPECT_TRUE(contains(merged.out, "[copy-past-end] in hipMemcpy on ranks 1, 3")) << merged.out;
  EXPECT_TRUE(contains(merged.out, "SUMMARY: 1 error,")) << merged.out;
}

TEST_P(CiRuns, AnInstalledCopyServesASampleProject) {
  ASSERT_EQ(
      run({{"cmake", "--install", build_path(""), "--prefix", folder.file("first")}}).exit_code, 0);
  const std::string prefix = folder.file("moved here");
  std::filesystem::rename(folder.file("first"), prefix);
  EXPECT_TRUE(std::filesystem::exists(prefix + "/include/hipcheck/hipcheck.h"));
  EXPECT_TRUE(contains(read_file(prefix + "/share/man/man1/hipcheck.1"), "guard\\-pages"));
  const Outcome configured =
      run({{"cmake", "-GNinja", "-S", source_path("tests/programs/sample_project"), "-B",
            folder.file("build"), "-DCMAKE_PREFIX_PATH=" + prefix, "-DJOB=" + job()}});
  ASSERT_EQ(configured.exit_code, 0) << configured.transcript();

  const auto ctest = [&](const std::string& arguments) {
    Command command = runtime().command({"/bin/sh", "-c", "ctest " + arguments});
    command.directory = folder.file("build");
    return run(command);
  };
  const Outcome memcheck = ctest("-T memcheck -R memcheck");
  EXPECT_NE(memcheck.exit_code, 0);
  for (const char* part :
       {"1 tests failed out of 2", "Defects: 2", "Memory leak - 1", "Out of bounds - 1"}) {
    EXPECT_TRUE(contains(memcheck.out, part)) << part << '\n' << memcheck.transcript();
  }
  EXPECT_EQ(ctest("--no-tests=error -R function_clean").exit_code, 0);
  EXPECT_TRUE(contains(ctest("--output-on-failure -R function_buggy").out, "[copy-past-end]"));
}

TEST_P(CiRuns, ThePageShowsAndFiltersFindingsAsText) {
  if (!is_installed("chromium")) GTEST_SKIP() << "needs Chromium";
  launch({job(), "overrun", "leak", "hostile"});
  const std::string dom = browse(R"(
      const text = (query) => document.querySelector(query).textContent;
      const filter = (id, value) => {
        document.getElementById(id).value = value;
        document.getElementById(id).dispatchEvent(new Event("input", {bubbles: true}));
        return document.querySelectorAll("#findings .entry").length;
      };
      document.body.textContent = [
        text("#findings .here"), text("svg text.peak").slice(0, 10), text("#leaks b"),
        filter("kind", "leak"), filter("kind", ""), filter("search", "QUOTED"),
        text("#findings .frame summary").includes("<" + "/script><b>"),
        text("#findings .frame span").endsWith(`it's "quoted".cpp:1`)].join("|");)");
  EXPECT_TRUE(contains(dom, "// the overrun|peak 3 MiB|2 MiB|1|3|1|true|true"))
      << dom.substr(dom.size() - std::min<size_t>(dom.size(), 2000));
}

}  // namespace
}  // namespace hipcheck::test
