#include "validators/host/page_map.h"

#include <algorithm>
#include <mutex>
#include <utility>

namespace hipcheck {

constinit PageMap page_map;

void PageMap::update(AddressRange range, uint64_t keep, uint64_t add) {
  if (range.base >= kAddressLimit || range.size == 0) return;
  const uintptr_t end = range.base + std::min(range.size, kAddressLimit - range.base);
  ++updaters_;
  update(root_, kRootShift, range.base & ~(kPageSize - 1), round_up(end, kPageSize), keep, add);
  recycle_unlinked();
  --updaters_;
  version_.fetch_add(1, std::memory_order_release);
}

void PageMap::update(Node& node, int shift, uintptr_t begin, uintptr_t end, uint64_t keep,
                     uint64_t add) {
  const uint64_t span = uint64_t{1} << shift;
  while (begin < end) {
    const uintptr_t stop = std::min(end, (begin | (span - 1)) + 1);
    Slot& slot = node.slot_for(begin, shift);
    uint64_t entry = slot;
    if (!(entry & kChild)) {
      const uint64_t wanted = (entry & keep) | add;
      const uint64_t next = wanted == entry || stop - begin == span ? wanted : split(entry);
      if ((next == entry || slot.compare_exchange_strong(entry, next)) && !(next & kChild)) {
        begin = stop;
      }
      continue;
    }
    entry &= ~kDoomed;
    update(child_of(entry), shift - kFanOutBits, begin, stop, keep, add);
    // Cancel any pending unlink of the child. If it has been unlinked, redo this range.
    uint64_t now = slot;
    if (now == (entry | kDoomed) && slot.compare_exchange_strong(now, entry)) now = entry;
    if (now != entry) continue;
    if ((keep | add) == 0) unlink_if_empty(slot, entry);
    begin = stop;
  }
}

// If no node can be allocated, returns 0, which drops the entry's facts.
uint64_t PageMap::split(uint64_t entry) {
  Node* child = nullptr;
  if (const std::unique_lock hold(unused_lock_, std::try_to_lock); hold && unused_) {
    child = std::exchange(unused_, unused_->next_unused);
  }
  if (!child) child = nodes_.find_or_add(node_count_++);
  if (!child) return 0;
  for (Slot& finer : child->slots) finer.store(entry, std::memory_order_release);
  return reinterpret_cast<uintptr_t>(child) | kChild;
}

// Marks the entry doomed, rechecks the child, then unlinks it. A concurrent writer sees the entry
// doomed or gone, and cancels the unlink or redoes its update.
void PageMap::unlink_if_empty(Slot& slot, uint64_t entry) {
  Node& child = child_of(entry);
  const auto is_empty = [&] {
    return std::ranges::all_of(child.slots, [](const Slot& finer) { return finer == 0; });
  };
  if (!is_empty()) return;
  const std::unique_lock hold(unused_lock_, std::try_to_lock);
  uint64_t doomed = entry | kDoomed;
  if (!hold || !slot.compare_exchange_strong(entry, doomed)) return;
  const uint64_t next = is_empty() ? 0 : entry;
  if (slot.compare_exchange_strong(doomed, next) && next == 0) {
    child.next_unused = std::exchange(unlinked_, &child);
  }
}

void PageMap::recycle_unlinked() {
  const std::unique_lock hold(unused_lock_, std::try_to_lock);
  if (!hold || !unlinked_ || updaters_ != 1) return;
  ++recycled_;
  while (Node* node = unlinked_) {
    unlinked_ = std::exchange(node->next_unused, unused_);
    unused_ = node;
  }
}

void PageMap::reset_in_child() {
  if (!unused_lock_.try_lock()) unlinked_ = unused_ = nullptr;
  unused_lock_.unlock();
  updaters_ = 0;
}

}  // namespace hipcheck
