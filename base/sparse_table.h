#pragma once
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>

#include "base/pages.h"

namespace hipcheck {

// A huge array of zeroed cells: a three-level radix tree whose nodes are mapped on first use. It is
// lock-free and calls no allocator, so hooks may use it in a signal handler or under malloc's
// locks.
template <class Cell, int kIndexBits, int kLeafBits>
class SparseTable {
 public:
  // Null if the leaf for `index` has not been mapped.
  Cell* find(uint64_t index) const {
    if (index >> kIndexBits) return nullptr;
    const Branch* branch = root_[index >> kRootShift].load(std::memory_order_acquire);
    if (!branch) return nullptr;
    Cell* leaf = branch[branch_index(index)].load(std::memory_order_acquire);
    return leaf ? leaf + (index & kLeafMask) : nullptr;
  }

  // Null if the address space has run out.
  Cell* find_or_add(uint64_t index) {
    Cell* cell = find(index);
    return cell ? cell : add(index);
  }

  // Calls `stop(index, cell)` from `last` down to `first` until it returns true.
  template <class Stop>
  [[gnu::always_inline]] void search_down(uint64_t last, uint64_t first, const Stop& stop) const {
    for (uint64_t end = last + 1; end > first;) {
      const uint64_t begin = std::max(first, (end - 1) & ~kLeafMask);
      if (Cell* cells = find(begin)) {
        for (uint64_t i = end - begin; i-- > 0;) {
          if (stop(begin + i, cells[i])) return;
        }
      }
      end = begin;
    }
  }

 private:
  using Branch = std::atomic<Cell*>;
  static constexpr int kBranchBits = (kIndexBits - kLeafBits + 2) / 2;
  static constexpr int kRootShift = kLeafBits + kBranchBits;
  static constexpr uint64_t kLeafMask = (uint64_t{1} << kLeafBits) - 1;

  static uint64_t branch_index(uint64_t index) {
    return (index >> kLeafBits) & ((uint64_t{1} << kBranchBits) - 1);
  }

  // A thread that loses the race leaks its pages, which are never touched.
  template <class T>
  static T* ensure(std::atomic<T*>& slot, int bits) {
    T* present = slot.load(std::memory_order_acquire);
    if (present) return present;
    T* fresh = static_cast<T*>(try_map_pages(sizeof(T) << bits));
    return slot.compare_exchange_strong(present, fresh) ? fresh : present;
  }

  [[gnu::noinline]] Cell* add(uint64_t index) {
    if (index >> kIndexBits) return nullptr;
    Branch* branch = ensure(root_[index >> kRootShift], kBranchBits);
    Cell* leaf = branch ? ensure(branch[branch_index(index)], kLeafBits) : nullptr;
    return leaf ? leaf + (index & kLeafMask) : nullptr;
  }

  std::array<std::atomic<Branch*>, size_t{1} << (kIndexBits - kRootShift)> root_{};
};

}  // namespace hipcheck
