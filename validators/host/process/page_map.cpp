#include "validators/host/process/page_map.h"

namespace hipcheck {

constinit PageMap page_map;

void PageMap::update(AddressRange range, uint64_t keep, uint64_t add) {
  if (range.base >= kAddressLimit || range.size == 0) return;
  const uintptr_t end = range.base + std::min(range.size, kAddressLimit - range.base);
  update(root_, kRootShift, range.base & ~(kPageSize - 1), round_up(end, kPageSize), keep, add);
  version_.fetch_add(1, std::memory_order_release);
}

// Without memory for a finer node, all that the entry said is forgotten.
uint64_t PageMap::split(uint64_t entry) {
  Node* child = nodes_.find_or_add(node_count_++);
  if (!child) return 0;
  for (auto& finer : *child) finer.store(entry, std::memory_order_relaxed);
  return reinterpret_cast<uintptr_t>(child) + kChild;
}

void PageMap::update(Node& node, int shift, uintptr_t begin, uintptr_t end, uint64_t keep,
                     uint64_t add) {
  const uint64_t span = uint64_t{1} << shift;
  for (uintptr_t stop = 0; begin < end; begin = stop) {
    stop = std::min(end, (begin | (span - 1)) + 1);
    std::atomic<uint64_t>& slot = node[(begin >> shift) % kFanOut];
    uint64_t entry = slot.load(std::memory_order_acquire);
    while (!(entry & kChild) && ((entry & keep) | add) != entry) {
      const uint64_t next = stop - begin == span ? (entry & keep) | add : split(entry);
      if (slot.compare_exchange_strong(entry, next)) {
        entry = next;
        break;
      }
    }
    if (entry & kChild) {
      update(*reinterpret_cast<Node*>(entry - kChild), shift - kFanOutBits, begin, stop, keep, add);
    }
  }
}

}  // namespace hipcheck
