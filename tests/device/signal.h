// Signals, and the two threads that run work when signals allow it.
#pragma once
#include <atomic>
#include <functional>
#include <span>

#include "tests/device/common.h"

namespace softhsa {

inline constexpr uint64_t kForever = UINT64_MAX;

// Lets threads sleep until something changes. Read ticket(), test the condition, then sleep().
class Notifier {
 public:
  uint32_t ticket() const { return epoch_.load(); }
  void sleep(uint32_t ticket, uint64_t timeout_ns = kForever);
  void notify();

 private:
  std::atomic<uint32_t> epoch_{0};
  std::atomic<uint32_t> sleepers_{0};
};

enum class Lane { kHandlers, kCopies };

struct Signal {
  std::atomic<int64_t> value{0};
  std::atomic<uint64_t> start_ns{0}, end_ns{0};
  std::atomic<int> references{0};
  std::atomic<int> watchers[2]{};   // by Lane
  std::atomic<bool> polled{false};  // the value's address was handed out; writes go unannounced
  bool doorbell = false;            // keeps the highest value stored
  Notifier changed;

  void announce();
};

struct Condition {
  Signal* signal;
  hsa_signal_condition_t test;
  int64_t operand;
  int64_t mask = -1;

  bool accepts(int64_t value) const;
  int64_t wait(uint64_t timeout_ns = kForever) const;  // returns the last value seen
};

std::vector<Condition> until_zero(std::span<const hsa_signal_t> signals);

// Runs `task` on the lane's thread once every condition holds, and again while it returns true.
void schedule(Lane lane, std::vector<Condition> conditions, std::function<bool()> task);

// Waits, for a second at most, until the handlers that are ready now have run.
void drain_handlers();

// Stamps and decrements a completion signal, which may be null.
void complete(hsa_signal_t signal, uint64_t start_ns);

}  // namespace softhsa
