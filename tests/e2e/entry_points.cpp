// Holds the table of entry points against the installed runtimes, the tests and its page.
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "intercept/runtime/entry_point_table.h"
#include "intercept/runtime/unwrapped_table.h"
#include "tests/harness/scenario_list.h"

namespace hipcheck::test {
namespace {

using Names = std::set<std::string>;

Names wrapped_as(const std::string& depth) {
  Names names;
#define NAME_AND_DEPTH(symbol, its_depth, ...) {#symbol, #its_depth},
  constexpr std::pair<const char*, const char*> kRows[] = {HIPCHECK_ENTRY_POINTS(NAME_AND_DEPTH)};
  for (const auto& [symbol, its_depth] : kRows) {
    if (depth == its_depth) names.insert(symbol);
  }
  return names;
}

std::vector<std::pair<std::string, Names>> unwrapped_by_reason() {
#define REASON_AND_NAMES(reason, ...) {reason, " " #__VA_ARGS__},
  constexpr std::pair<const char*, const char*> kRows[] = {
      HIPCHECK_UNWRAPPED_ENTRY_POINTS(REASON_AND_NAMES)};
  std::vector<std::pair<std::string, Names>> rows;
  for (const auto& [reason, list] : kRows) {
    Names& names = rows.emplace_back(reason, Names()).second;
    for (const std::string& name : split(list, ',')) names.insert(name.substr(1));
  }
  return rows;
}

std::string listed(const Names& names) {
  std::string text;
  for (const std::string& name : names) text += (text.empty() ? "`" : ", `") + name + "`";
  return text;
}

std::string page() {
  const auto section = [](const std::string& depth, const std::string& meaning) {
    const Names names = wrapped_as(depth);
    std::string text =
        "## " + depth + "\n\nFor these " + std::to_string(names.size()) + ", " + meaning + "\n\n";
    for (const std::string& name : names) text += "- `" + name + "`\n";
    return text + "\n";
  };
  std::string text =
      "# Entry points\n\n"
      "<!-- From the tables in intercept/runtime. To rewrite it, run e2e_entry_points with "
      "HIPCHECK_WRITE_PAGE=1. -->\n\n"
      "The exports of HIP 5.2 to 7 that concern memory or the order of work. If the loaded runtime "
      "has a memory\nfunction that is not on this page, the summary names it. "
      "[Limits](limits.md) says how calls reach hipcheck.\n\n" +
      section("Checked", "hipcheck checks the arguments and records the effect.") +
      section("Tracked", "hipcheck records what other checks depend on.") +
      "## Not wrapped\n\n| Why | Entry points |\n|---|---|\n";
  for (const auto& [reason, names] : unwrapped_by_reason()) {
    text += "| " + reason + " | " + listed(names) + " |\n";
  }
  return text;
}

TEST(EntryPointTable, HasItsPage) {
  const std::string path = source_path("docs/reference/entry-points.md");
  if (std::getenv("HIPCHECK_WRITE_PAGE")) std::ofstream(path) << page();
  EXPECT_TRUE(read_file(path) == page()) << "rewrite it by running this with HIPCHECK_WRITE_PAGE=1";
}

TEST(EntryPointTable, NamesNothingTwice) {
  Names seen = wrapped_as("Checked");
  seen.merge(wrapped_as("Tracked"));
  for (const auto& [reason, names] : unwrapped_by_reason()) {
    for (const std::string& name : names) EXPECT_TRUE(seen.insert(name).second) << name;
  }
}

RUNTIME_SUITE(EntryPoints);
constexpr const char* kUnknown = "memory entry points that hipcheck does not know";

TEST_P(EntryPoints, TheTableHasEveryMemoryFunctionOfTheRuntime) {
  const CheckedRun run =
      runtime().check({"route_loader", "handle", runtime().library_dir + "/libamdhip64.so"});
  EXPECT_GT(run.report.calls_checked, 0U) << run.transcript();
  EXPECT_FALSE(contains(run.err, kUnknown)) << run.transcript();
}

TEST_P(EntryPoints, TheSummaryNamesOnesThatTheTableLacks) {
  const CheckedRun run =
      runtime().check({"route_loader", "handle", runtime().program("libamdhip64_future.so")});
  EXPECT_TRUE(contains(run.err, kUnknown + std::string(": hipMemcpyOfTheFuture")))
      << run.transcript();
  EXPECT_FALSE(contains(run.err, "hipQuestionOfTheFuture")) << run.transcript();
}

Names checked_exports_of(const Runtime& runtime) {
  const Outcome listing = run({{"nm", "--dynamic", "--defined-only", "--format=just-symbols",
                                runtime.library_dir + "/libamdhip64.so"}});
  const Names checked = wrapped_as("Checked");
  Names names;
  for (const std::string& line : split(listing.out, '\n')) {
    const std::string name = line.substr(0, line.find('@'));
    if (checked.contains(name)) names.insert(name);
  }
  return names;
}

Names calls_of(const Runtime& runtime, const std::string& program, const Scenario& scenario) {
  Names names;
  for (const std::string variant : {"correct", "buggy"}) {
    if (variant == "buggy" && scenario.rule.empty()) continue;
    Command command = runtime.command({program, scenario.name, variant}, scenario.env);
    // In front of hipcheck, which refuses some calls that would crash the runtime.
    std::string& preload = command.env["LD_PRELOAD"];
    preload = runtime.program("libcall_recorder.so") + ":" + preload_library() + ":" + preload;
    command.env["HIPCHECK_OPTIONS"] = scenario.options;
    for (const std::string& line : split(run(command).out, '\n')) {
      if (line.starts_with("@called ")) names.insert(line.substr(line.find(' ') + 1));
    }
  }
  return names;
}

// Runs a file's scenarios again, for as long as it mentions a name that is not yet crossed off.
void cross_off_calls(const Runtime& runtime, const std::string& program, Names& uncalled) {
  const std::string binary = read_file(runtime.program(program));
  Names mentioned;
  for (const std::string& name : uncalled) {
    if (contains(binary, name + '\0')) mentioned.insert(name);
  }
  for (const Scenario& scenario : list_scenarios(runtime, program)) {
    if (mentioned.empty()) return;
    if (!scenario.reason_to_skip(runtime).empty()) continue;
    for (const std::string& name : calls_of(runtime, program, scenario)) {
      mentioned.erase(name);
      uncalled.erase(name);
    }
  }
}

TEST_P(EntryPoints, AScenarioCallsEveryCheckedOneThatTheRuntimeHas) {
  Names uncalled = checked_exports_of(runtime());
  ASSERT_TRUE(uncalled.contains("hipMalloc"));
  for (const std::filesystem::path source : files_in(source_path("tests/scenarios"))) {
    if (source.extension() == ".cpp" || source.extension() == ".hip") {
      cross_off_calls(runtime(), source.stem(), uncalled);
    }
  }
  EXPECT_TRUE(uncalled.empty()) << "no scenario calls " << listed(uncalled);
}

}  // namespace
}  // namespace hipcheck::test
