// Each thread's latest launches, for explaining a fault.
#pragma once
#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "base/pages.h"
#include "report/log/records.h"
#include "validators/code/kernel.h"
#include "validators/code/launch.h"
#include "validators/ordering/access.h"
#include "validators/ordering/vector_clock.h"
#include "validators/registry/origin.h"

namespace hipcheck {

struct LoggedLaunch {
  Launch launch;
  Origin origin;
  StackId node_stack;  // of the call that made its graph node
};

// Between hipConfigureCall and hipLaunchByPtr.
struct ConfiguredLaunch {
  LaunchShape shape;
  uint64_t stream;
  std::string arguments;
};

// A ring buffer with one writer and lock-free readers.
class LaunchLog {
 public:
  static constexpr uint32_t kLaunches = 4096;
  static constexpr uint32_t kAddresses = 8 * kLaunches;

  void add(const Launch& launch, Epoch epoch, Origin origin, StackId node_stack);
  // For a launch that the runtime refused, or that hipcheck knows has finished.
  void forget_last() { count_.store(count_ - 1, std::memory_order_release); }

  // From any thread. Oldest first.
  void append_unfinished(std::vector<LoggedLaunch>& launches) const;

  // A cache of untracked pointers that have already passed the checks.
  uint64_t& checked_pointer_slot(uint64_t address) {
    return harmless_[(address ^ address >> 12) / 16 % harmless_.size()];
  }

  // Reused by each launch, to avoid allocating.
  struct {
    Launch launch;
    std::vector<Access> accesses;
  } scratch;
  std::vector<ConfiguredLaunch> configured;

 private:
  struct Entry {
    const Kernel* kernel;
    Epoch epoch;
    StackId stack;
    StackId node_stack;
    uint32_t first_address;
    uint16_t addresses;
    ApiId api;
  };

  std::atomic<uint64_t> count_{0};
  std::atomic<uint32_t> address_count_{0};
  Entry* entries_ = static_cast<Entry*>(map_pages(kLaunches * sizeof(Entry)));
  PassedAddress* addresses_ =
      static_cast<PassedAddress*>(map_pages(kAddresses * sizeof(PassedAddress)));
  std::array<uint64_t, 61> harmless_{};
};

LaunchLog& create_launch_log();

// The launches, from all threads, that the program has not waited for.
std::vector<LoggedLaunch> unfinished_launches();

}  // namespace hipcheck
