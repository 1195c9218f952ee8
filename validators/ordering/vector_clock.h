// Vector clocks over streams. A clock is an immutable radix tree whose nodes are shared between
// clocks, so a copy costs nothing and a join costs only as much as the two clocks differ.
#pragma once
#include <cstdint>
#include <memory>
#include <optional>

#include "base/function_ref.h"

namespace hipcheck {

// One piece of work: the tick-th on a stream. Tick 0 is before all work.
struct Epoch {
  static constexpr int kTickBits = 44;
  uint64_t tick : kTickBits = 0;
  uint64_t stream : 64 - kTickBits = 0;

  bool operator==(const Epoch&) const = default;
};

// Whether the host waited for some work, and whether HIP promises that it does.
enum class Wait : uint8_t { kNone, kIncidental, kPromised };

// For each stream, the latest work that happens before the clock's owner.
class VectorClock {
 public:
  struct Node;

  bool follows(Epoch epoch) const { return root_ && tick_of(epoch.stream) >= epoch.tick; }
  Epoch latest_of(uint64_t stream) const { return {tick_of(stream), stream}; }
  void add(Epoch epoch);
  // May leave out epochs that were marked with a promised wait, since those precede everything.
  void add(const VectorClock& other);

  // The first epoch, by stream number, that `is_wanted` accepts.
  std::optional<Epoch> find(FunctionRef<bool(Epoch)> is_wanted) const;
  // Passes each epoch to `mark`, but skips nodes that any clock has marked as strongly before.
  void mark_waited(Wait wait, FunctionRef<void(Epoch)> mark) const;
  bool is_empty() const { return !root_; }

 private:
  uint64_t tick_of(uint64_t stream) const;

  std::shared_ptr<const Node> root_;
};

}  // namespace hipcheck
