// The CPU device itself, under a real HIP runtime but without hipcheck.
#include <csignal>

#include "tests/harness/runtime.h"

namespace hipcheck::test {
namespace {

class Device : public RuntimeTest {
 protected:
  void SetUp() override {
    RuntimeTest::SetUp();
    if (runtime().device.empty()) GTEST_SKIP() << "needs the CPU device";
  }

  static Outcome probe(const std::string& name, bool packed) {
    // HIP 7 would otherwise take a fault over from the device.
    const Environment env{{"SOFTHSA_PACKED", packed ? "1" : "0"},
                          {"HIP_SKIP_ABORT_ON_GPU_ERROR", "0"}};
    return run(runtime().command({"device_probe", name}, env));
  }

  static void expect_success(const std::string& name, bool packed) {
    const Outcome outcome = probe(name, packed);
    EXPECT_TRUE(outcome.exit_code == 0 && outcome.out.empty() && outcome.err.empty())
        << outcome.transcript();
  }
};
INSTANTIATE_TEST_SUITE_P(, Device, testing::ValuesIn(runtimes()),
                         testing::PrintToStringParamName());

TEST_P(Device, RunsAKernelsTwin) {
  expect_success("twin_runs", false);
  expect_success("twin_runs", true);
}

TEST_P(Device, FaultsOnAFreedBlock) {
  const Outcome outcome = probe("write_to_freed_block", false);
  EXPECT_EQ(outcome.signal, SIGABRT);
  EXPECT_TRUE(contains(outcome.err, "Memory access fault by GPU node-1")) << outcome.transcript();
}

TEST_P(Device, PackedBlocksStayMappedWhenFreed) { expect_success("write_to_freed_block", true); }

TEST_P(Device, PackedBlocksLieSideBySide) { expect_success("overrun_reaches_neighbour", true); }

TEST_P(Device, PackedBlocksAreReused) { expect_success("freed_block_comes_back_unchanged", true); }

TEST_P(Device, SharesABlockWithAnotherProcess) {
  expect_success("export_second_block", false);
  expect_success("export_second_block", true);
}

}  // namespace
}  // namespace hipcheck::test
