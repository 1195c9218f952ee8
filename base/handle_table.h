#pragma once

#include <mutex>

#include "base/id_index.h"
#include "base/segmented_array.h"

namespace hipcheck {

// Combines an address and a device into one key, using the address's free top bits.
constexpr uint64_t key_on_device(uint64_t address, int device) {
  return address ^ static_cast<uint64_t>(device) << 48;
}

// A hash map from keys to numbers, with lock-free reads. A value of 0 means absent.
class HandleTable {
 public:
  uint64_t find(uint64_t key) const {
    const uint32_t id = id_of(key);
    return id == 0 ? 0 : entries_[id].value.load(std::memory_order_acquire);
  }

  void set(uint64_t key, uint64_t value) {
    const std::lock_guard hold(lock_);
    if (const uint32_t id = id_of(key)) return entries_[id].value.store(value);
    if (value == 0) return;
    entries_.at(++count_).key = key;
    entries_[count_].value = value;
    index_.insert(mix_hash(0, key), count_);
  }

 private:
  struct Entry {
    uint64_t key;
    std::atomic<uint64_t> value;
  };

  uint32_t id_of(uint64_t key) const {
    return index_.find(mix_hash(0, key), [&](uint32_t id) { return entries_[id].key == key; });
  }

  IdIndex index_;
  SegmentedArray<Entry> entries_;
  SpinLock lock_;
  uint32_t count_ = 0;
};

}  // namespace hipcheck
