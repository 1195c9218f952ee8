#pragma once
#include <algorithm>
#include <cstdint>
#include <vector>

namespace hipcheck {

// One piece of work: the tick-th on a stream. Tick 0 is before all work.
struct Epoch {
  static constexpr int kTickBits = 44;
  uint64_t tick : kTickBits = 0;
  uint64_t stream : 64 - kTickBits = 0;

  bool operator==(const Epoch&) const = default;
};

// The latest work of each stream that something follows. Streams with none are left out.
class VectorClock {
 public:
  bool follows(Epoch epoch) const {
    const auto found = std::lower_bound(epochs_.begin(), epochs_.end(), epoch, by_stream);
    return found != epochs_.end() && found->stream == epoch.stream && found->tick >= epoch.tick;
  }

  void add(Epoch epoch) {
    const auto found = std::lower_bound(epochs_.begin(), epochs_.end(), epoch, by_stream);
    if (found == epochs_.end() || found->stream != epoch.stream) {
      epochs_.insert(found, epoch);
    } else if (found->tick < epoch.tick) {
      *found = epoch;
    }
  }

  void add(const VectorClock& other) {
    auto own = epochs_.begin();
    for (const Epoch epoch : other.epochs_) {
      while (own != epochs_.end() && own->stream < epoch.stream) ++own;
      if (own == epochs_.end() || own->stream != epoch.stream) {
        own = epochs_.insert(own, epoch);
      } else if (own->tick < epoch.tick) {
        *own = epoch;
      }
    }
  }

  template <class Predicate>
  void drop_if(Predicate predicate) {
    std::erase_if(epochs_, predicate);
  }
  void clear() { epochs_.clear(); }
  auto begin() const { return epochs_.begin(); }
  auto end() const { return epochs_.end(); }

 private:
  static bool by_stream(Epoch a, Epoch b) { return a.stream < b.stream; }

  std::vector<Epoch> epochs_;
};

}  // namespace hipcheck
