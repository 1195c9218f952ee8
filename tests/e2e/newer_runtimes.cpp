// What HIP 6.4 and 7 do differently, shown on the do-nothing runtime.
#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

class Hip7 : public testing::Test {
 protected:
  static const Runtime& headers() { return runtimes().back(); }
  static Command program(const char* habit) { return {{headers().program("hip7_habits"), habit}}; }

  static Strings rules_broken_by(const char* habit) {
    Strings rules;
    for (const auto& finding : run_checked(program(habit)).report.findings) {
      rules.push_back(finding.rule);
    }
    return rules;
  }

  void SetUp() override {
    if (!headers().missing.empty()) GTEST_SKIP() << headers().missing;
  }
};

TEST_F(Hip7, KeepsTheLastResultApartFromTheLastError) {
  const Outcome bare = run(program("errors"));
  EXPECT_EQ(bare.out, "0 700 0\n");
  EXPECT_EQ(run_checked(program("errors")).out, bare.out);
}

TEST_F(Hip7, AGpuFaultIsNotBlamedOnTheFlagsOfLaterCalls) {
  EXPECT_EQ(rules_broken_by("fault"), Strings{"api-error"});
}

TEST_F(Hip7, OnlySmallUploadsFromPageableMemoryReturnEarly) {
  EXPECT_EQ(rules_broken_by("small-upload"), Strings{"unordered-access"});
  EXPECT_EQ(rules_broken_by("large-upload"), Strings{"incidental-wait"});
}

TEST_F(Hip7, CopiesBetweenPinnedBuffersBlock) {
  EXPECT_EQ(rules_broken_by("pinned-to-pinned"), Strings{"incidental-wait"});
}

}  // namespace
}  // namespace hipcheck::test
