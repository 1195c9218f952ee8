#include "validators/host/heap/heap_shadow.h"

#include <bit>

namespace hipcheck {
namespace {

constexpr auto kRelaxed = std::memory_order_relaxed;
constexpr uint64_t kFlags = LargeHeapCell::kFlags;

// Padding counts only up to the page boundary: the page after an mmapped block is unrelated.
bool reaches(const HeapBlock& block, uintptr_t address) {
  return address - block.base < chunk_bytes(block.size) &&
         address < round_up(block.end(), kPageSize);
}

}  // namespace

constinit HeapShadow heap_shadow;

void HeapShadow::add_large(uintptr_t base, uint64_t size, uint8_t flags, StackId stack) {
  const int steps = (static_cast<int>(std::bit_width(size)) - 1 - kSmallShift) / kLevelStep;
  const int level = kSmallShift + steps * kLevelStep;
  LargeHeapCell* cell = large_.find_or_add(large_index(base, level));
  if (!cell) return set_complete(false);
  for (int known = levels_above_small_.load(kRelaxed); known < steps;) {
    levels_above_small_.compare_exchange_weak(known, steps);
  }
  // Clear smaller freed blocks at this address, or a lookup would find them instead of this one.
  if (SmallCell* old = small_.find(base >> kSmallShift); old && old->load(kRelaxed)) {
    old->store(0, kRelaxed);
  }
  for (int lower = kLargeShift; lower < level; lower += kLevelStep) {
    LargeHeapCell* old = large_.find(large_index(base, lower));
    if (old && old->base_and_flags.load(kRelaxed)) old->base_and_flags.store(0, kRelaxed);
  }
  cell->size.store(size, std::memory_order_release);
  cell->allocated_at.store(stack, kRelaxed);
  cell->freed_at.store(0, kRelaxed);
  cell->base_and_flags.store(base | flags, std::memory_order_release);
}

[[gnu::always_inline]] inline std::optional<HeapBlock> HeapShadow::search(int level,
                                                                          uintptr_t address,
                                                                          uintptr_t lowest,
                                                                          HeapFlag state) const {
  std::optional<HeapBlock> found;
  const auto accept = [&](const HeapBlock& block) {
    if (block.base > address) return false;
    if (block.base >= lowest) found = block;
    return true;
  };
  if (level == kSmallShift) {
    small_.search_down(address >> level, lowest >> level, [&](uint64_t index, SmallCell& cell) {
      const uint16_t word = cell.load(kRelaxed);
      return (word & state) && accept(small_block(index, word));
    });
  } else {
    large_.search_down(
        large_index(address, level), large_index(lowest, level),
        [&](uint64_t, LargeHeapCell& cell) {
          const uint64_t word = cell.base_and_flags.load(std::memory_order_acquire);
          if (!(word & state)) return false;
          const uint64_t size = cell.size.load(std::memory_order_acquire);
          // Another thread may have put a new block in the cell between the two loads.
          return (cell.base_and_flags.load(kRelaxed) | kWatchedBlock) == (word | kWatchedBlock) &&
                 accept({{word & ~kFlags, size}, static_cast<uint8_t>(word & kFlags), &cell});
        });
  }
  return found;
}

std::optional<HeapBlock> HeapShadow::live_block_at(uintptr_t base) const {
  if (!can_know(base)) return std::nullopt;
  if (const SmallCell* cell = small_.find(base >> kSmallShift)) {
    const HeapBlock block = small_block(base >> kSmallShift, cell->load(kRelaxed));
    if ((block.flags & kLiveBlock) && block.base == base) return block;
  }
  for (int level = kLargeShift; level <= top_level(); level += kLevelStep) {
    LargeHeapCell* cell = large_.find(large_index(base, level));
    const uint64_t word = cell ? cell->base_and_flags.load(std::memory_order_acquire) : 0;
    if ((word & kLiveBlock) && (word & ~kFlags) == base) {
      return HeapBlock{
          {base, cell->size.load(kRelaxed)}, static_cast<uint8_t>(word & kFlags), cell};
    }
  }
  return std::nullopt;
}

std::optional<HeapBlock> HeapShadow::live_block_holding(uintptr_t address) const {
  if (!can_know(address)) return std::nullopt;
  if (auto block = live_block_at(address)) return block;  // the usual case, and no search
  uintptr_t floor = 0;  // live blocks never overlap, so stop at the last one found
  for (int level = kSmallShift; level <= top_level(); level += kLevelStep) {
    auto block = search(level, address, std::max(floor, reach_below(address, level)), kLiveBlock);
    if (!block) continue;
    if (reaches(*block, address)) return block;
    floor = block->base;
  }
  return std::nullopt;
}

std::optional<HeapBlock> HeapShadow::largest_live_block_holding(uintptr_t address) const {
  if (!can_know(address)) return std::nullopt;
  for (int level = top_level(); level >= kSmallShift; level -= kLevelStep) {
    auto block = search(level, address, reach_below(address, level), kLiveBlock);
    if (block && reaches(*block, address)) return block;
  }
  return std::nullopt;
}

std::optional<HeapBlock> HeapShadow::live_block_before(uintptr_t address, uintptr_t lowest) const {
  if (!can_know(address)) return std::nullopt;
  std::optional<HeapBlock> last;
  for (int level = top_level(); level >= kSmallShift; level -= kLevelStep) {
    if (auto block = search(level, address, last ? last->base : lowest, kLiveBlock)) last = block;
  }
  return last;
}

std::optional<HeapBlock> HeapShadow::freed_block_holding(uintptr_t address, uint64_t bytes) const {
  if (!can_know(address)) return std::nullopt;
  std::optional<HeapBlock> best;
  for (int level = kSmallShift; level <= top_level(); level += kLevelStep) {
    const uintptr_t lowest = reach_below(address, level);
    for (auto block = search(level, address, lowest, kFreedBlock); block;
         block = search(level, block->base - 1, lowest, kFreedBlock)) {
      if (!block->contains(address)) continue;
      if (block->holds(address, bytes)) return block;
      if (!best || block->base == address) best = block;
    }
  }
  return best;
}

void HeapShadow::change_flags(const HeapBlock& block, uint8_t flags) {
  if (block.large) {
    uint64_t word = block.base | block.flags;
    block.large->base_and_flags.compare_exchange_strong(word, block.base | flags);
    return;
  }
  const auto rest = static_cast<uint16_t>(block.size << kSizeShift | (block.base & kOddHalf));
  uint16_t word = rest | block.flags;
  small_.find(block.base >> kSmallShift)->compare_exchange_strong(word, rest | flags);
}

void HeapShadow::mark_freed(const HeapBlock& block, StackId stack) {
  if (!block.large) return add(block.base, block.size, kFreedBlock);
  block.large->freed_at.store(stack, kRelaxed);
  block.large->base_and_flags.store(block.base | kFreedBlock, std::memory_order_release);
}

// If the block moves up a level, adding it clears its old cell.
void HeapShadow::grow(const HeapBlock& block, uint64_t size) {
  add(block.base, size, block.flags, block.allocated_at());
}

}  // namespace hipcheck
