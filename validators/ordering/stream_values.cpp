#include "validators/ordering/stream_values.h"

#include <optional>
#include <unordered_map>
#include <vector>

#include "validators/ordering/polled_flags.h"

namespace hipcheck {
namespace {

// Past these limits earlier writes are forgotten, and a wait for one then counts as a gate. That
// lowers the severity of later races, and never invents an error.
constexpr size_t kMaxFlags = 4096;
constexpr size_t kMaxWaiters = 64;

struct Waiter {
  Stream* stream;
  ValueCondition condition;
};

struct Flag {
  std::optional<uint64_t> value;
  Epoch last_write;     // once the host has waited for this, it may have reset the flag
  VectorClock written;  // all writes so far, since any of them may be the one that a wait sees
  std::vector<Waiter> waiters;
};

struct Flags {
  SpinLock lock;
  std::unordered_map<uint64_t, Flag> by_address;

  Flag& at(uint64_t address) {
    if (by_address.size() >= kMaxFlags && !by_address.contains(address)) by_address.clear();
    return by_address[address];
  }
};

void enqueue_value_write(Stream& stream, AddressRange bytes, uint64_t value) {
  auto& flags = per_process<Flags>();
  const std::lock_guard hold(flags.lock);
  Flag& flag = flags.at(bytes.base);
  flag.written.add(ordering().record(stream));
  stream.mark_as_signal();
  expect_flag(stream, bytes, value);
  flag.value = value;
  flag.last_write = stream.epoch();
  std::erase_if(flag.waiters, [&](const Waiter& waiter) {
    if (!waiter.condition.holds_for(value)) return false;
    ordering().wait_on_stream(*waiter.stream, flag.written);
    return true;
  });
}

void enqueue_value_wait(Stream& stream, uint64_t address, ValueCondition condition) {
  auto& flags = per_process<Flags>();
  const std::lock_guard hold(flags.lock);
  Flag& flag = flags.at(address);
  ordering().wait_on_stream(stream, flag.written);
  if (flag.value && condition.holds_for(*flag.value) && !ordering().is_finished(flag.last_write)) {
    return;
  }
  stream.mark_as_gate();
  if (flag.waiters.size() == kMaxWaiters) flag.waiters.erase(flag.waiters.begin());
  flag.waiters.push_back({&stream, condition});
}

}  // namespace

bool ValueCondition::holds_for(uint64_t found) const {
  switch (test) {
    case Test::kAtLeast:
      return (found & mask) >= value;
    case Test::kEqual:
      return (found & mask) == value;
    case Test::kAnd:
      return (found & mask & value) != 0;
    case Test::kNor:
      return (~(found | value) & mask) != 0;
  }
  return false;
}

void enqueue_value_operation(Stream& stream, const ValueOperation& operation) {
  if (operation.writes) {
    enqueue_value_write(stream, {operation.address, operation.bytes}, operation.condition.value);
  } else {
    enqueue_value_wait(stream, operation.address, operation.condition);
  }
}

}  // namespace hipcheck
