// Running programs on a HIP runtime, bare or under hipcheck.
#pragma once
#include <gtest/gtest.h>

#include "tests/harness/process.h"
#include "tests/harness/report.h"

namespace hipcheck::test {

inline constexpr int kErrorExitCode = 86;

std::string source_path(const std::string& relative);
std::string build_path(const std::string& relative);
inline std::string preload_library() { return build_path("libhipcheck.so"); }

// The number of the first line of a file in the repository that holds `text`. Throws if none does.
int line_of(const std::string& relative, const std::string& text);

// Runs the hipcheck command.
Outcome run_hipcheck(Strings arguments, const Environment& env = {});

// The report on a log or a folder of logs. Throws if hipcheck cannot read them.
Report read_report(const std::string& logs);

struct CheckedRun : Outcome {
  Report report;  // empty if no log was written
};

// Runs `command` with libhipcheck.so in front of its LD_PRELOAD, and a temporary log_path.
CheckedRun run_checked(Command command, const std::string& options = "");

struct Runtime {
  std::string name;     // such as hip5.2; hip5 if there is no HIP 5
  std::string missing;  // why it cannot be used; empty if it can
  int major_version;
  int minor_version;
  std::string library_dir;  // where libamdhip64.so is
  std::string device;       // the CPU device's library; empty on a real GPU
  std::string comgr_cache;  // makes start-up quicker; may be empty
  std::string loader;       // the dynamic linker of its own glibc; empty if it uses the system's

  // A file that hipcheck_program or a scenario file built for this runtime.
  std::string program(const std::string& file) const;

  // A command that runs on this runtime's device. A first word without a slash names a program().
  // One in /usr/bin is put on the runtime's glibc, so that it can load the runtime.
  Command command(Strings argv, Environment env = {}) const;

  CheckedRun check(const Strings& argv, const std::string& options = "",
                   const Environment& env = {}) const {
    return run_checked(command(argv, env), options);
  }
};

const std::vector<Runtime>& runtimes();

// Prints hip5_2, because the name of a test cannot hold a dot.
void PrintTo(const Runtime& runtime, std::ostream* out);

class RuntimeTest : public testing::TestWithParam<Runtime> {
 protected:
  static const Runtime& runtime() { return GetParam(); }
  void SetUp() override {
    if (!runtime().missing.empty()) GTEST_SKIP() << runtime().missing;
  }
};

// Declares a suite whose TEST_Ps run once per runtime.
#define RUNTIME_SUITE(Suite)                                                         \
  using Suite = ::hipcheck::test::RuntimeTest;                                       \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(::hipcheck::test::runtimes()), \
                           testing::PrintToStringParamName())

}  // namespace hipcheck::test
