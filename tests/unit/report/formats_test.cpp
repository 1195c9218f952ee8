// The output formats, and baselines.
#include "report/formats/formats.h"

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "intercept/runtime/hsa.h"
#include "tests/harness/process.h"

namespace hipcheck::test {
namespace {

using nlohmann::json;

class Formats : public testing::Test {
 protected:
  Formats() {
    report.summary.errors = 1;
    report.findings = {{.rule = "copy-past-end",
                        .kind = "out-of-bounds",
                        .severity = Severity::kError,
                        .api = "hipMemcpy",
                        .message = "writes [far] past {0}",
                        .details = {{"dst", "is \xff\x01 short"}},
                        .stack = {&library, &hostile},
                        .related = {{"allocated", "hipMalloc", "", {&allocation}}},
                        .count = 2}};
  }

  Frame library{"std::operator== Equal", "/usr/include/memory", 7, 1, "/bin/app"};
  Frame hostile{"</script><b>", "/project/it's \"a\" & b.cpp", 88, 3, "/bin/app"};
  Frame allocation{"make()", "/project/pool.cpp", 4, 0, "/bin/app"};
  Report report;
  Presentation presentation{{PathShortener("/project")}};
};

TEST_F(Formats, JsonKeepsText) {
  const json finding = json::parse(as_json(report, presentation)).at("findings").at(0);
  EXPECT_EQ(finding["stack"][1]["function"], "</script><b>");
  EXPECT_EQ(finding["stack"][1]["file"], "it's \"a\" & b.cpp");
  EXPECT_EQ(finding["stack"][1]["module"], "app");
  EXPECT_EQ(finding["details"][0]["text"], "is \uFFFD\x01 short");
  EXPECT_EQ(finding["related"][0]["stack"][0]["line"], 4);
}

TEST_F(Formats, SarifPointsIntoTheProject) {
  const json run = json::parse(as_sarif(report, presentation)).at("runs").at(0);
  const json& result = run["results"].at(0);
  const json& place = result["locations"].at(0)["physicalLocation"];
  EXPECT_EQ(place["artifactLocation"]["uri"], "it%27s%20%22a%22%20%26%20b.cpp");
  EXPECT_EQ(place["region"]["startLine"], 88);
  const std::string message = result["message"]["text"];
  EXPECT_TRUE(message.starts_with("hipMemcpy: writes \\[far\\] past {{0}}.")) << message;
  EXPECT_TRUE(message.ends_with("[allocated by hipMalloc](1)")) << message;
  EXPECT_EQ(result["relatedLocations"].at(0)["id"], 1);
  EXPECT_EQ(result["codeFlows"][0]["threadFlows"][0]["locations"].size(), 2U);
  for (const json& rule : run["tool"]["driver"]["rules"]) {
    for (const char* field : {"shortDescription", "fullDescription", "help"}) {
      const std::string text = rule[field]["text"];
      EXPECT_TRUE(!text.empty() && text.size() <= 1024) << rule;
    }
  }
}

TEST_F(Formats, SarifGivesAFindingWithoutAStackALocation) {
  report.findings[0].stack.clear();
  report.findings[0].related.clear();
  const json result = json::parse(as_sarif(report, presentation))["runs"][0]["results"].at(0);
  EXPECT_EQ(result["locations"].at(0)["physicalLocation"]["artifactLocation"]["uri"], "unknown");
}

TEST_F(Formats, JunitIsWellFormedAndKeepsText) {
  const TempDir folder;
  const Outcome parsed = run({{"python3", "-c",
                               "import sys, xml.etree.ElementTree as tree\n"
                               "case = tree.parse(sys.argv[1]).find('*/testcase')\n"
                               "print(case.get('file'), case.find('failure').text)",
                               folder.write("junit.xml", as_junit(report, presentation))}});
  EXPECT_TRUE(parsed.out.starts_with("it's \"a\" & b.cpp ")) << parsed.transcript();
  EXPECT_TRUE(contains(parsed.out, "#1 </script><b>")) << parsed.transcript();
}

TEST_F(Formats, HtmlCannotBeBrokenOutOf) {
  const std::string page = as_html(report, presentation);
  EXPECT_TRUE(contains(page, "\\u003c/script>\\u003cb>"));
  EXPECT_FALSE(contains(page, "</script><b>"));
}

TEST_F(Formats, CtestSeesOneDefectForEachError) {
  report.findings.push_back({.kind = "overlap", .severity = Severity::kWarning});
  report.findings.push_back({.kind = "leak", .severity = Severity::kError, .bytes = 4096});
  Strings defects;
  for (const std::string& line : split(as_ctest_log(report, presentation), '\n')) {
    for (size_t at = line.find("== "); at != std::string::npos; at = line.find("== ", at + 1)) {
      if (std::isupper(line[at + 3]) && std::islower(line[at + 4])) defects.push_back(line);
    }
  }
  EXPECT_EQ(defects, (Strings{"========= Out of bounds", "========= Leaked 4,096 bytes at"}));
}

TEST_F(Formats, BaselineSurvivesMovedLinesButNotASecondBug) {
  const TempDir folder;
  const Baseline baseline = read_baseline(folder.write("old", as_json(report, presentation)), {});
  hostile.line += 20;
  hostile.file = "/elsewhere/moved.cpp";
  std::vector<ResolvedFinding> findings(3, report.findings[0]);
  findings[0].message = "a second bug in the same function";
  findings[2].stack = {&allocation};
  hide_known_findings(baseline, findings);
  EXPECT_EQ(findings[0].suppressed_by, "");
  EXPECT_EQ(findings[1].suppressed_by, "baseline");
  EXPECT_EQ(findings[2].suppressed_by, "");
}

TEST_F(Formats, BaselineOfAnotherKindIsRefused) {
  const TempDir folder;
  for (const std::string& text : Strings{"", "{}", "[1]", "leak:x", std::string(100'000, '[')}) {
    EXPECT_THROW(read_baseline(folder.write("old", text), {}), InputError);
  }
}

}  // namespace
}  // namespace hipcheck::test
