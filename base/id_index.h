#pragma once
#include <atomic>
#include <cstdint>

#include "base/pages.h"

namespace hipcheck {

// Multiplying by this spreads a value over the high bits (Fibonacci hashing).
inline constexpr uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;

constexpr uint64_t mix_hash(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * kGoldenRatio;
  return hash ^ (hash >> 32);
}

// A hash table of non-zero ids whose keys are stored elsewhere. Lookups are lock-free; the caller
// must serialise insertions.
class IdIndex {
 public:
  template <class Matches>
  uint32_t find(uint64_t hash, const Matches& matches) const {
    const Slots slots(table_.load(std::memory_order_acquire));
    if (!slots.first) return 0;
    const auto tag = static_cast<uint32_t>(hash);
    for (uint64_t i = tag;; ++i) {
      const uint64_t slot = slots[i].load(std::memory_order_acquire);
      const auto id = static_cast<uint32_t>(slot);
      if (id == 0 || (slot >> 32 == tag && matches(id))) return id;
    }
  }

  void insert(uint64_t hash, uint32_t id) {
    if (used_ * 2 >= Slots(table_).size - 1) grow();
    Slots(table_).place(hash << 32 | id);
    ++used_;
  }

  void clear() {
    table_ = 0;
    used_ = 0;
  }

 private:
  // One word packs the table's page-aligned address and log2 of its size, so both change at once.
  struct Slots {
    explicit Slots(uintptr_t table)
        : first(reinterpret_cast<std::atomic<uint64_t>*>(table & ~(kPageSize - 1))),
          size(uint64_t{1} << (table % kPageSize)) {}
    std::atomic<uint64_t>& operator[](uint64_t i) const { return first[i & (size - 1)]; }
    void place(uint64_t slot) const {
      uint64_t i = slot >> 32;
      while ((*this)[i].load(std::memory_order_relaxed) != 0) ++i;
      (*this)[i].store(slot, std::memory_order_release);
    }
    std::atomic<uint64_t>* first;
    uint64_t size;
  };

  // The old table stays mapped, because readers may still be using it.
  void grow() {
    constexpr uintptr_t kFirstBits = 10;
    const Slots old(table_);
    const uintptr_t bits = old.first ? table_ % kPageSize + 1 : kFirstBits;
    const uintptr_t table = reinterpret_cast<uintptr_t>(map_pages(sizeof(uint64_t) << bits)) | bits;
    for (uint64_t i = 0; old.first && i < old.size; ++i) {
      if (const uint64_t slot = old[i]) Slots(table).place(slot);
    }
    table_.store(table, std::memory_order_release);
  }

  std::atomic<uintptr_t> table_{0};
  uint64_t used_ = 0;
};

}  // namespace hipcheck
