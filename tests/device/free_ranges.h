#pragma once
#include <map>

#include "tests/device/common.h"

namespace softhsa {

// The unused parts of an address range. First fit, so a freed address comes back soon, as it does
// on a GPU. The owner does the locking.
class FreeRanges {
 public:
  FreeRanges(uintptr_t start, size_t bytes) { gaps_[start] = start + bytes; }

  // Returns 0 when there is no room.
  uintptr_t take(size_t bytes, size_t alignment) {
    for (auto gap = gaps_.begin(); gap != gaps_.end(); ++gap) {
      const uintptr_t start = round_up(gap->first, alignment);
      if (carve(gap, start, bytes)) return start;
    }
    return 0;
  }

  bool take_at(uintptr_t start, size_t bytes) {
    auto after = gaps_.upper_bound(start);
    return after != gaps_.begin() && carve(std::prev(after), start, bytes);
  }

  void give_back(uintptr_t start, size_t bytes) {
    uintptr_t end = start + bytes;
    if (auto next = gaps_.extract(end)) end = next.mapped();
    auto after = gaps_.lower_bound(start);
    if (after != gaps_.begin() && std::prev(after)->second == start)
      start = std::prev(after)->first;
    gaps_[start] = end;
  }

 private:
  using Gaps = std::map<uintptr_t, uintptr_t>;  // start to end

  bool carve(Gaps::iterator gap, uintptr_t start, size_t bytes) {
    const auto [low, high] = *gap;
    if (start > high || bytes > high - start) return false;
    gaps_.erase(gap);
    if (low < start) gaps_[low] = start;
    if (start + bytes < high) gaps_[start + bytes] = high;
    return true;
  }

  Gaps gaps_;
};

}  // namespace softhsa
