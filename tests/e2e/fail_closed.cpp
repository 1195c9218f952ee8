// An error that nobody has ruled known fails the job, whatever the job does to hipcheck's files.
#include <unistd.h>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

class FailClosed : public RuntimeTest {
 protected:
  // In the script, `job` takes ci_job's arguments. The baseline `known` has the overrun, and
  // `clean` has nothing.
  Outcome in_shell(const std::string& script) const {
    const std::string preamble = R"(
      baseline() { hipcheck --log-path "$1.logs/" job $2; hipcheck report --format json -o "$1" "$1.logs"; }
      mkdir -p bin; ln -sf "$0" bin/hipcheck; ln -sf "$1" bin/job; PATH=$PWD/bin:$PATH
      [ -e known ] || { baseline known overrun; baseline clean; } >/dev/null 2>&1
    )";
    Command command = runtime().command(
        {"/bin/bash", "-c", preamble + script, build_path("hipcheck"), runtime().program("ci_job")},
        {{"LIBRARY", preload_library()}});
    command.directory = folder.path();
    return run(command);
  }

  void expect_status(int status, const std::string& script) const {
    const Outcome outcome = in_shell(script);
    EXPECT_EQ(outcome.exit_code, status) << outcome.transcript();
  }

  TempDir folder;
};
INSTANTIATE_TEST_SUITE_P(, FailClosed, testing::ValuesIn(runtimes()),
                         testing::PrintToStringParamName());

TEST_P(FailClosed, WithoutRoomForALog) {
  const std::string cramped = " sh -c 'ulimit -f 1; job overrun >/dev/null 2>&1; true'";
  const Outcome outcome = in_shell("hipcheck --baseline clean" + cramped);
  EXPECT_EQ(outcome.exit_code, kErrorExitCode);
  EXPECT_TRUE(contains(outcome.err, "copy-past-end") &&
              contains(outcome.err, "1 log of 1 could not"))
      << outcome.transcript();
  expect_status(0, "hipcheck --require-calls --baseline known" + cramped);
}

TEST_P(FailClosed, WhenTheJobMovesEmptiesOrDeletesLogs) {
  for (const std::string tidy : {"mv logs moved", "truncate -s 0 logs/*", "rm -r logs tmp/*"}) {
    expect_status(kErrorExitCode,
                  "mkdir -p tmp; TMPDIR=$PWD/tmp hipcheck --log-path logs/ sh -c "
                  "'job overrun; " +
                      tidy + "; job'");
  }
}

TEST_P(FailClosed, WhenTheLauncherCannotBeReached) {
  if (run({{"unshare", "--map-root-user", "--net", "true"}}).exit_code != 0) {
    GTEST_SKIP() << "needs network namespaces";
  }
  expect_status(
      kErrorExitCode,
      "hipcheck --baseline clean unshare --map-root-user --net sh -c 'job overrun; true'");
}

TEST_P(FailClosed, WithOneLauncherInsideAnother) {
  expect_status(kErrorExitCode, "hipcheck --baseline clean hipcheck job overrun");
  expect_status(kErrorExitCode, "hipcheck sh -c 'hipcheck job overrun; true'");
  expect_status(kErrorExitCode, "hipcheck --baseline known hipcheck job overrun leak");
  expect_status(0, "hipcheck --baseline known hipcheck job overrun");
  expect_status(0, "hipcheck hipcheck --baseline known job overrun");
  expect_status(0, "hipcheck --require-calls hipcheck job");
}

TEST_P(FailClosed, OnlyAKnownErrorLeavesAProcessItsOwnStatus) {
  const Outcome outcome =
      in_shell("hipcheck --baseline known sh -c 'job overrun >&2; echo $?; job leak; echo $?'");
  EXPECT_EQ(outcome.out, "0\n86\n") << outcome.transcript();
}

TEST_P(FailClosed, SuppressionsAreReadOnceForTheWholeJob) {
  const std::string preloaded = R"(LD_PRELOAD=$LIBRARY:$LD_PRELOAD HIPCHECK_OPTIONS=suppressions=)";
  const std::string write = R"(echo 'out-of-bounds:ci_job # 100% "known"' >file; )";
  const std::string lengthen = "seq -f 'leak:%020.0f' 10000 >>file; ";
  const std::string job = " sh -c 'rm -f file; cd /; job overrun'";
  expect_status(0, write + "hipcheck --suppressions file" + job);
  expect_status(0, write + "hipcheck --suppressions <(cat file)" + job);
  expect_status(0, write + lengthen + "hipcheck --suppressions <(cat file)" + job);
  expect_status(0, write + preloaded + "file" + job);
  expect_status(0, write + "cat file | " + preloaded + "/dev/stdin" + job);
  expect_status(kErrorExitCode, write + lengthen + preloaded + "file" + job);
}

}  // namespace
}  // namespace hipcheck::test
