// Shadow memory for glibc's heap: one cell per block, found from its address without a lock.
//
// Blocks are split into levels by size. A level's cells each cover a granule of addresses no larger
// than its smallest block, so two live blocks never share a cell. A block spans at most 32
// granules, so an interior pointer is a short search away from its cell.
#pragma once
#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>

#include "base/address_range.h"
#include "base/sparse_table.h"
#include "report/log/records.h"

namespace hipcheck {

enum HeapFlag : uint8_t {
  kLiveBlock = 1 << 0,
  kFreedBlock = 1 << 1,
  kInternalBlock = 1 << 2,  // allocated by the HIP runtime or by hipcheck
  kWatchedBlock = 1 << 3,
};

// Only blocks of at least this size record their allocation and free stacks.
inline constexpr uint64_t kLargeBlock = 1024;

// The size of glibc's chunk for a request of `size` bytes.
constexpr uint64_t chunk_bytes(uint64_t size) {
  return std::max<uint64_t>(32, (size + 8 + 15) & ~uint64_t{15});
}

struct LargeHeapCell {
  static constexpr uint64_t kFlags = 15;
  std::atomic<uint64_t> base_and_flags;
  std::atomic<uint64_t> size;
  std::atomic<StackId> allocated_at;
  std::atomic<StackId> freed_at;
};

struct HeapBlock : AddressRange {
  uint8_t flags;
  LargeHeapCell* large = nullptr;

  StackId allocated_at() const { return large ? large->allocated_at.load() : 0; }
  StackId freed_at() const { return large ? large->freed_at.load() : 0; }
  // For a large block: whether it is live and of the same size as when it was found.
  bool is_unchanged() const {
    const uint64_t word = large->base_and_flags.load(std::memory_order_relaxed);
    return (word & ~uint64_t{kInternalBlock | kWatchedBlock}) == (base | kLiveBlock) &&
           large->size.load(std::memory_order_relaxed) == size;
  }
};

class HeapShadow {
 public:
  // Whether every block of the program is recorded here. If not, all lookups fail.
  bool is_complete() const { return complete_.load(std::memory_order_relaxed); }
  void set_complete(bool complete) { complete_ = complete; }

  // `flags` must include kLiveBlock. Running out of memory makes the shadow incomplete.
  void add(uintptr_t base, uint64_t size, uint8_t flags, StackId stack = 0) {
    if (size >= kLargeBlock) return add_large(base, size, flags, stack);
    SmallCell* cell = small_.find_or_add(base >> kSmallShift);
    if (!cell) [[unlikely]] {
      return set_complete(false);
    }
    cell->store(size << kSizeShift | (base & kOddHalf) | flags, std::memory_order_relaxed);
  }

  // The fast path of free. Does nothing and returns false unless the block is small and unwatched.
  bool try_mark_freed(uintptr_t base) {
    SmallCell* cell = small_.find(base >> kSmallShift);
    if (!cell) return false;
    const uint16_t word = cell->load(std::memory_order_relaxed);
    const unsigned expected = (base & kOddHalf) | kLiveBlock;
    if ((word & (kOddHalf | kLiveBlock | kWatchedBlock)) != expected || base % 16) return false;
    cell->store(word ^ (kLiveBlock | kFreedBlock), std::memory_order_relaxed);
    return true;
  }

  std::optional<HeapBlock> live_block_at(uintptr_t base) const;
  // The live block in whose bytes or padding `address` lies.
  std::optional<HeapBlock> live_block_holding(uintptr_t address) const;
  // Like live_block_holding, but correct even if a missed free left a stale small block inside a
  // larger one.
  std::optional<HeapBlock> largest_live_block_holding(uintptr_t address) const;
  // The live block with the highest base in [lowest, address].
  std::optional<HeapBlock> live_block_before(uintptr_t address, uintptr_t lowest) const;
  // Freed blocks may overlap; returns the likeliest target of an access of `bytes`.
  std::optional<HeapBlock> freed_block_holding(uintptr_t address, uint64_t bytes) const;

  // Does nothing if the block has changed since it was found. Flags of 0 erase it.
  void change_flags(const HeapBlock& block, uint8_t flags);
  void mark_freed(const HeapBlock& block, StackId stack);
  void grow(const HeapBlock& block, uint64_t size);

 private:
  // From the high bits down: the size, kOddHalf (starts in the granule's second half), the flags.
  using SmallCell = std::atomic<uint16_t>;
  static constexpr int kSizeShift = 6;
  static constexpr uint16_t kOddHalf = 16;
  // A level is identified by log2 of its granule size.
  static constexpr int kSmallShift = 5;
  static constexpr int kLevelStep = 5;
  static constexpr int kLargeShift = kSmallShift + kLevelStep;

  static HeapBlock small_block(uint64_t index, uint64_t word) {
    return {{index << kSmallShift | (word & kOddHalf), word >> kSizeShift},
            static_cast<uint8_t>(word & LargeHeapCell::kFlags)};
  }
  // The leading bit keeps the levels apart within one table.
  static uint64_t large_index(uintptr_t address, int level) {
    return (kAddressLimit | address) >> level;
  }
  static uintptr_t reach_below(uintptr_t address, int level) {
    return address - std::min(address, chunk_bytes(uint64_t{1} << (level + kLevelStep)));
  }
  bool can_know(uintptr_t address) const { return is_complete() && address < kAddressLimit; }
  int top_level() const {
    return kSmallShift + levels_above_small_.load(std::memory_order_relaxed) * kLevelStep;
  }
  void add_large(uintptr_t base, uint64_t size, uint8_t flags, StackId stack);
  // The block of `level` with the flag `state` and the highest base in [lowest, address].
  std::optional<HeapBlock> search(int level, uintptr_t address, uintptr_t lowest,
                                  HeapFlag state) const;

  std::atomic<bool> complete_{false};
  std::atomic<int> levels_above_small_{0};
  SparseTable<SmallCell, kAddressBits - kSmallShift, 18> small_;
  SparseTable<LargeHeapCell, kAddressBits + 1 - kLargeShift, 13> large_;
};

extern constinit HeapShadow heap_shadow;

}  // namespace hipcheck
