// Race detection on the real runtime, held against a plain model of what follows what.
#include <set>
#include <sstream>
#include <tuple>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

RUNTIME_SUITE(RandomStreams);

using Race = std::tuple<int, int, int, std::string>;  // program, later step, earlier, severity

int template_argument(const Stack& stack, const std::string& function) {
  for (const Frame& frame : stack) {
    const size_t found = frame.function.find("::" + function + "<");
    if (found != std::string::npos)
      return std::stoi(frame.function.substr(found + function.size() + 3));
  }
  return -1;
}

TEST_P(RandomStreams, RaceExactlyWhereTheModelSays) {
  if (runtime().device.empty()) GTEST_SKIP() << "needs two devices";
  const std::string behind = runtime().program("libslow_return.so") + ":" +
                             runtime().command({"random_streams"}).env["LD_PRELOAD"];
  const CheckedRun run = runtime().check({"random_streams"}, "print_limit=1",
                                         {{"SOFTHSA_DEVICES", "2"}, {"LD_PRELOAD", behind}});
  ASSERT_EQ(run.exit_code, kErrorExitCode) << run.err;

  std::set<Race> reported;
  for (const Finding& finding : run.report.findings) {
    ASSERT_EQ(finding.kind, "stream-race") << finding.text;
    reported.emplace(template_argument(finding.stack, "program"),
                     template_argument(finding.stack, "step"),
                     template_argument(finding.related.at(0).stack, "step"), finding.severity);
  }

  std::istringstream model(run.out);
  int races = 0;
  Race race;
  for (std::string age; model >> std::get<0>(race) >> std::get<1>(race) >> std::get<2>(race) >>
                        std::get<3>(race) >> age;
       ++races) {
    // Of equal accesses that follow one another, hipcheck need name only the latest.
    EXPECT_TRUE(reported.erase(race) || age == "superseded")
        << "missed " << testing::PrintToString(race);
  }
  EXPECT_EQ(reported, std::set<Race>()) << "were invented";
  EXPECT_GT(races, 500);
}

}  // namespace
}  // namespace hipcheck::test
