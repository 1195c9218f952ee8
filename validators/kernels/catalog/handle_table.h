#pragma once
#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "report/support/spin_lock.h"

namespace hipcheck {

// For what differs by device. Addresses leave the top bits free.
constexpr uint64_t key_on_device(uint64_t address, int device) {
  return address ^ static_cast<uint64_t>(device) << 48;
}

// A map from non-zero keys to numbers, which readers do not lock. 0 stands for no value.
class HandleTable {
 public:
  HandleTable() { grow(); }

  uint64_t find(uint64_t key) const {
    const Slot& slot = current_.load(std::memory_order_acquire)->slot_for(key);
    // An empty slot may be given to another key at any moment.
    return slot.key.load(std::memory_order_acquire) == key ? slot.value.load() : 0;
  }

  void set(uint64_t key, uint64_t value);

 private:
  struct Slot {
    std::atomic<uint64_t> key;
    std::atomic<uint64_t> value;
  };
  struct Slots {
    int bits;
    std::unique_ptr<Slot[]> slots;

    size_t size() const { return size_t{1} << bits; }
    // The key's slot, or the empty one where it belongs.
    Slot& slot_for(uint64_t key) const {
      constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
      for (size_t at = key * kGoldenRatio >> (64 - bits);; at = (at + 1) & (size() - 1)) {
        const uint64_t held = slots[at].key.load(std::memory_order_relaxed);
        if (held == key || held == 0) return slots[at];
      }
    }
  };

  void grow();

  std::atomic<const Slots*> current_{nullptr};
  SpinLock lock_;
  size_t keys_ = 0;
  std::vector<std::unique_ptr<Slots>> generations_;  // a reader may still be in an old one
};

}  // namespace hipcheck
