// Side tables for per-block state that does not fit in BlockRecord: one per type, indexed by
// BlockId. When a record is reused for a new block, its state is reset to T().
#pragma once

#include <memory>
#include <mutex>

#include "base/per_process.h"
#include "base/segmented_array.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// Valid when zeroed.
template <class T>
class BlockStateEntry {
 public:
  static BlockStateEntry& of(Block block) {
    return per_process<SegmentedArray<BlockStateEntry>>().at(block.id());
  }

  bool belongs_to(Block block) const {
    return owner_.load(std::memory_order_acquire) == tag_of(block);
  }
  T& state() { return state_; }

  void lock_for(Block block) {
    lock_.lock();
    if (!belongs_to(block)) [[unlikely]] {
      start_afresh(block);
    }
  }
  void unlock() { lock_.unlock(); }

 private:
  static uint32_t tag_of(Block block) { return static_cast<uint32_t>(block->serial) << 1 | 1; }

  [[gnu::noinline]] void start_afresh(Block block) noexcept {
    if (owner_ != 0) std::destroy_at(&state_);
    std::construct_at(&state_);
    owner_.store(tag_of(block), std::memory_order_release);
  }

  std::atomic<uint32_t> owner_;
  SpinLock lock_;
  T state_;
};

// Holds the lock on a block's state for its own lifetime.
template <class T>
class LockedState {
 public:
  explicit LockedState(Block block) : entry_(BlockStateEntry<T>::of(block)) {
    entry_.lock_for(block);
  }
  LockedState(const LockedState&) = delete;
  LockedState& operator=(const LockedState&) = delete;
  ~LockedState() { entry_.unlock(); }

  T* operator->() const { return &entry_.state(); }

 private:
  BlockStateEntry<T>& entry_;
};

template <class T>
LockedState<T> lock_state_of(Block block) {
  return LockedState<T>(block);
}

// For state that is set before the block is published, or that has a lock of its own.
template <class T>
T& state_of(Block block) {
  BlockStateEntry<T>& entry = BlockStateEntry<T>::of(block);
  if (!entry.belongs_to(block)) [[unlikely]] {
    lock_state_of<T>(block);
  }
  return entry.state();
}

}  // namespace hipcheck
