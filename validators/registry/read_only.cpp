#include "validators/registry/read_only.h"

#include <algorithm>
#include <map>
#include <mutex>

namespace hipcheck {
namespace {

struct Marks {
  std::mutex lock;
  std::map<uint64_t, ReadOnlyMark> by_end;  // they never overlap

  void clear(uint64_t begin, uint64_t end) {
    for (auto next = by_end.upper_bound(begin); next != by_end.end() && next->second.begin < end;
         next = by_end.upper_bound(begin)) {
      const ReadOnlyMark mark = by_end.extract(next).mapped();
      if (mark.begin < begin) by_end[begin] = {mark.begin, begin, mark.block, mark.origin};
      if (mark.end > end) by_end[mark.end] = {end, mark.end, mark.block, mark.origin};
    }
  }
};

uint64_t end_within(Block block, uint64_t address, uint64_t bytes) {
  return address + std::min(bytes, block->base + block->size - address);
}

}  // namespace

void mark_read_only(Block block, uint64_t address, uint64_t bytes, const Origin& origin) {
  if (bytes == 0) return;
  const uint64_t end = end_within(block, address, bytes);
  auto& marks = per_process<Marks>();
  const std::lock_guard hold(marks.lock);
  marks.clear(address, end);
  marks.by_end[end] = {address, end, block.id(), origin};
  block->flags |= kHasReadOnlyRanges;
}

void mark_writable(Block block, uint64_t address, uint64_t bytes) {
  if (bytes == 0 || !block->has(kHasReadOnlyRanges)) return;
  auto& marks = per_process<Marks>();
  const std::lock_guard hold(marks.lock);
  marks.clear(address, end_within(block, address, bytes));
}

std::optional<ReadOnlyMark> find_read_only(Block block, const Region& written) {
  auto& marks = per_process<Marks>();
  const std::lock_guard hold(marks.lock);
  for (auto next = marks.by_end.upper_bound(written.base);
       next != marks.by_end.end() && next->second.begin < written.end(); ++next) {
    const ReadOnlyMark& mark = next->second;
    if (mark.block == block.id() && shared_byte(written, {mark.begin, mark.end - mark.begin})) {
      return mark;
    }
  }
  return std::nullopt;
}

}  // namespace hipcheck
