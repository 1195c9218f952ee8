// Check, forward and commit, with a function in the runtime's place.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include "validators/graphs/capture.h"
#include "validators/submit/registration.h"

namespace hipcheck {
namespace {

class SilentRuntime final : public RuntimeQueries {
 public:
  int version() override { return 603; }
  int current_device() override { return 0; }
  int device_count() override { return 1; }
  std::optional<int> attribute(int, DeviceAttribute) override { return std::nullopt; }
  bool knows_memory(uint64_t) override { return false; }
  KernelLimits kernel_limits(uint64_t, bool, int) override { return {}; }
  CaptureState capture_state(std::optional<uint64_t>) override { return {.graph = 1}; }
  std::vector<uint64_t> graph_nodes(uint64_t) override { return {}; }
  std::optional<GraphEdges> graph_edges(uint64_t) override { return std::nullopt; }
  uint64_t child_graph(uint64_t) override { return 0; }
};

class Submit : public testing::Test {
 protected:
  static bool is_live_at(uint64_t address) {
    const Block block = registry().find(address);
    return block && block->is_live();
  }

  SilentRuntime runtime;
  CallSite site = this_call_site();
  Check check{{}, site, thread_state(), runtime};
};

TEST_F(Submit, AFailedUnregistrationKeepsTheDeviceAddress) {
  static std::array<char, 4096> buffer;
  const auto host = reinterpret_cast<uint64_t>(buffer.data());
  constexpr uint64_t kOnDevice = 0x7100'0000'0000;
  register_host_memory(check, host, buffer.size(), [] { return true; });
  add_device_alias(check, host, kOnDevice);

  unregister_host_memory(check, host, [] { return false; });
  EXPECT_TRUE(is_live_at(host));
  EXPECT_TRUE(is_live_at(kOnDevice));

  unregister_host_memory(check, host, [] { return true; });
  EXPECT_FALSE(is_live_at(host));
  EXPECT_FALSE(is_live_at(kOnDevice));
}

TEST_F(Submit, AForkedChildHasNoCaptureInProgress) {
  Stream& stream = ordering().create_stream(0, StreamKind::kNonBlocking, 1);
  begin_capture(check, stream, false, [] { return true; });
  ASSERT_TRUE(any_capture_in_progress());
  const pid_t child = fork();
  if (child == 0) {
    abandon_per_process_state();
    _exit(any_capture_in_progress());
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  abandon_capture(stream);
}

}  // namespace
}  // namespace hipcheck
