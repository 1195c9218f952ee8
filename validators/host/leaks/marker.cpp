#include "validators/host/leaks/marker.h"

#include <algorithm>

#include "validators/host/heap/heap_shadow.h"

namespace hipcheck {
namespace {

constexpr uint64_t kMaybeSparse = uint64_t{64} << 10;
constexpr size_t kCopiedPages = 256;
constexpr uintptr_t kLowestMapping = kPageSize;
constexpr uint64_t kWord = sizeof(uintptr_t);

}  // namespace

Marker::Marker(std::span<LeakCandidate> candidates)
    : candidates_(candidates), copies_(kCopiedPages) {
  for (uint32_t i = 0; i < candidates.size(); ++i) {
    const AddressRange& range = candidates[i].range;
    targets_.push_back({range.base, range.base + std::max<uint64_t>(range.size, 1), i, kNone});
    if (candidates[i].reachability != Reachability::kReferenced) {
      ++lost_;
    } else if (candidates[i].readable) {
      pending_.push_back(range);
    }
  }
  std::sort(targets_.begin(), targets_.end(),
            [](const Target& a, const Target& b) { return a.base < b.base; });
  uintptr_t end = 0;
  for (uint32_t i = 0; i < targets_.size(); ++i) {
    uint32_t earlier = i - 1;
    while (earlier != kNone && targets_[earlier].end <= targets_[i].base) {
      earlier = targets_[earlier].enclosing;
    }
    targets_[i].enclosing = earlier;
    end = std::max(end, targets_[i].end);
  }
  if (!targets_.empty()) all_targets_ = AddressRange::between(targets_.front().base, end);
}

void Marker::scan(AddressRange range) {
  pending_.push_back(range);
  drain();
}

void Marker::follow(uintptr_t pointer) {
  mark(pointer);
  drain();
}

bool Marker::first_visit(uintptr_t block) {
  const uintptr_t granule = block / chunk_bytes(0);
  auto& group = visited_[granule / 2048];
  if (group[granule % 2048]) return false;
  group[granule % 2048] = true;
  return true;
}

void Marker::mark_candidates(uintptr_t pointer) {
  const auto after = std::partition_point(targets_.begin(), targets_.end(),
                                          [&](const Target& t) { return t.base <= pointer; });
  for (uint32_t i = after - targets_.begin() - 1; i != kNone; i = targets_[i].enclosing) {
    LeakCandidate& candidate = candidates_[targets_[i].candidate];
    if (pointer >= targets_[i].end || candidate.reachability == Reachability::kReferenced) continue;
    candidate.reachability = Reachability::kReferenced;
    --lost_;
    if (candidate.readable) pending_.push_back(candidate.range);
  }
}

void Marker::mark(uintptr_t pointer) {
  if (all_targets_.contains(pointer)) mark_candidates(pointer);
  if (pointer - kLowestMapping >= kAddressLimit) return;
  const auto block = heap_shadow.live_block_holding(pointer);
  if (block && block->contains(pointer) && !(block->flags & kInternalBlock) &&
      first_visit(block->base)) {
    pending_.push_back(*block);
  }
}

// In rounds sorted by address, so that neighbouring blocks share one read.
void Marker::drain() {
  std::vector<AddressRange> round;
  while (!pending_.empty() && !found_all()) {
    round.swap(pending_);
    pending_.clear();
    std::sort(round.begin(), round.end(),
              [](const AddressRange& a, const AddressRange& b) { return a.base < b.base; });
    for (const AddressRange& range : round) {
      if (range.size > kMaybeSparse) {
        scan_touched_pages(range);
      } else {
        scan_words(range);
      }
    }
  }
}

void Marker::scan_touched_pages(AddressRange range) {
  constexpr uint64_t kPresentOrSwapped = uint64_t{3} << 62;
  constexpr uint64_t kBatch = 8192;
  const uint64_t end_page = round_up(range.end(), kPageSize) / kPageSize;
  std::vector<uint64_t> entries;
  for (uint64_t page = range.base / kPageSize; page < end_page && !found_all(); page += kBatch) {
    // What cannot be read counts as touched.
    entries.assign(std::min(kBatch, end_page - page), kPresentOrSwapped);
    page_table_.read(page * kWord, entries.data(), entries.size() * kWord);
    const auto touched = [](uint64_t entry) { return (entry & kPresentOrSwapped) != 0; };
    for (auto last = entries.begin(); last != entries.end();) {
      const auto first = std::find_if(last, entries.end(), touched);
      last = std::find_if_not(first, entries.end(), touched);
      scan_words(AddressRange::between(
          std::max(range.base, (page + (first - entries.begin())) * kPageSize),
          std::min(range.end(), (page + (last - entries.begin())) * kPageSize)));
    }
  }
}

// Through a copy, since another thread may unmap the memory at any moment.
const Marker::PageCopy& Marker::copy_of(uintptr_t page) {
  PageCopy& copy = copies_[page / kPageSize % copies_.size()];
  if (copy.page != page) {
    copy.page = page;
    if (read_memory(page, copy.words.data(), kPageSize) != kPageSize) copy.words = {};
  }
  return copy;
}

void Marker::scan_words(AddressRange range) {
  const uintptr_t end = range.end() & ~(kWord - 1);
  for (uintptr_t at = round_up(range.base, kWord); at < end && !found_all();) {
    const PageCopy& copy = copy_of(at & ~(kPageSize - 1));
    for (const uintptr_t stop = std::min(end, copy.page + kPageSize); at < stop; at += kWord) {
      const uintptr_t word = copy.words[at % kPageSize / kWord];
      if (word - kLowestMapping < kAddressLimit || all_targets_.contains(word)) mark(word);
    }
  }
}

}  // namespace hipcheck
