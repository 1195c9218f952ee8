#pragma once
#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "base/id_index.h"

namespace hipcheck {

// A per-thread hash table for cached results. Its owner clears it when it is full, and it then
// grows, up to kMostSlots. It must start in zeroed memory. An Entry has a `key` with `hash()`; a
// zero key marks a free slot.
template <class Entry, size_t kMostSlots>
class CacheTable {
 public:
  using Key = decltype(Entry::key);

  // The entry with this key, or the free slot where it belongs.
  Entry& slot_for(const Key& key) {
    for (size_t index = key.hash() * kGoldenRatio >> 40;; ++index) {
      Entry& entry = slots_[index & mask_];
      if (entry.key == key || entry.key == Key{}) [[likely]] {
        return entry;
      }
    }
  }

  void add(const Entry& entry) {
    slot_for(entry.key) = entry;
    ++used_;
  }

  bool is_full() const { return used_ > mask_ / 2; }

  void clear() {
    if (used_ != 0) std::fill_n(slots_.begin(), mask_ + 1, Entry{});
    if (is_full()) mask_ = std::min(mask_ * 4 + 3, kMostSlots - 1);
    used_ = 0;
  }

 private:
  size_t mask_ = 511;
  size_t used_ = 0;
  alignas(64) std::array<Entry, kMostSlots> slots_;
};

}  // namespace hipcheck
