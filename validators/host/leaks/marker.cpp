#include "validators/host/leaks/marker.h"

#include <algorithm>
#include <cstring>

#include "base/process/modules.h"
#include "validators/host/heap/heap_shadow.h"
#include "validators/registry/registry.h"

namespace hipcheck {
namespace {

constexpr uint64_t kMaybeSparse = uint64_t{64} << 10;
constexpr size_t kCopiedPages = 256;
constexpr uintptr_t kLowestMapping = kPageSize;
constexpr uint64_t kWord = sizeof(uintptr_t);
constexpr uint64_t kMostDeviceBytes = uint64_t{64} << 30;

// How far outside a block a pointer may be and still count, as for a 1-based array. The slack is
// smaller inside another block or a module, to which the pointer more likely refers.
constexpr uint64_t kSlack = 1024;
constexpr uint64_t kSlackWithinAnotherBlock = 64;
// Gigabytes of random data would point into any large block by chance, so a disguised pointer must
// point to the block's start, apart from a tag below this value.
constexpr uint64_t kLowTags = 256;

constexpr uintptr_t untagged(uintptr_t word) { return word & (kAddressLimit - 1); }

}  // namespace

Marker::Marker(std::span<LeakCandidate> candidates, Pointers pointers)
    : candidates_(candidates), pointers_(pointers), copies_(kCopiedPages) {
  for (uint32_t i = 0; i < candidates.size(); ++i) {
    const AddressRange& range = candidates[i].range;
    if (candidates[i].reachability != Reachability::kLost) {
      queue_contents(candidates[i]);
      continue;
    }
    targets_.push_back({range.base, range.base + std::max<uint64_t>(range.size, 1), i, kNone});
    ++lost_;
  }
  std::ranges::sort(targets_, {}, &Target::base);
  uintptr_t end = 0;
  for (uint32_t i = 0; i < targets_.size(); ++i) {
    uint32_t earlier = i - 1;
    while (earlier != kNone && targets_[earlier].end <= targets_[i].base) {
      earlier = targets_[earlier].enclosing;
    }
    targets_[i].enclosing = earlier;
    end = std::max(end, targets_[i].end);
  }
  if (targets_.empty()) return;
  for_each_module([&](const Module& module) { module_ends_[module.base] = module.end(); });
  near_targets_ =
      AddressRange::between(std::max(targets_.front().base, kSlack + 1) - kSlack, end + kSlack);
}

void Marker::scan(AddressRange range) {
  pending_.push_back(range);
  drain();
}

void Marker::follow(uintptr_t pointer) {
  mark(pointer);
  if (pointers_ == Pointers::kAlsoDisguised) mark_disguised(pointer);
  drain();
}

bool Marker::scan_device_memory(LeakScanSupport& support) {
  bool read_all = true;
  while (!pending_on_device_.empty() && !found_all()) {
    AddressRange& rest = pending_on_device_.back();
    const AddressRange part{rest.base, std::min(rest.size, LeakScanSupport::kLargestRead)};
    const char* bytes = (device_bytes_read_ += part.size) <= kMostDeviceBytes
                            ? support.read_device(part.base, part.size)
                            : nullptr;
    rest = AddressRange::between(part.end(), rest.end());
    if (rest.size == 0 || !bytes) pending_on_device_.pop_back();
    read_all &= bytes != nullptr;
    for (uint64_t at = 0; bytes && at + kWord <= part.size; at += kWord) {
      uintptr_t word = 0;
      std::memcpy(&word, bytes + at, kWord);
      if (!near_targets_.contains(untagged(word))) continue;
      mark_candidates(word);
      mark_candidates_near(untagged(word));
    }
    drain();
  }
  return read_all;
}

bool Marker::first_visit(uintptr_t block) {
  const uintptr_t granule = block / chunk_bytes(0);
  auto& group = visited_[granule / 2048];
  if (group[granule % 2048]) return false;
  group[granule % 2048] = true;
  return true;
}

void Marker::queue_contents(const LeakCandidate& candidate) {
  using enum LeakCandidate::Contents;
  if (candidate.contents == kOnHost) pending_.push_back(candidate.range);
  if (candidate.contents == kOnDevice) pending_on_device_.push_back(candidate.range);
}

void Marker::mark_found(LeakCandidate& candidate) {
  if (candidate.reachability != Reachability::kLost) return;
  candidate.reachability = doubt_ ? Reachability::kUnknown : Reachability::kReferenced;
  candidate.doubt = doubt_;
  --lost_;
  queue_contents(candidate);
}

uint32_t Marker::last_target_up_to(uintptr_t address) const {
  return std::ranges::upper_bound(targets_, address, {}, &Target::base) - targets_.begin() - 1;
}

void Marker::mark_candidates(uintptr_t pointer) {
  for (uint32_t i = last_target_up_to(pointer); i != kNone; i = targets_[i].enclosing) {
    if (pointer < targets_[i].end) mark_found(candidates_[targets_[i].candidate]);
  }
}

void Marker::mark_candidates_near(uintptr_t pointer) {
  const Block holder = registry().find(pointer);
  const uint64_t slack = !holder ? kSlack : holder->base == pointer ? 0 : kSlackWithinAnotherBlock;
  const uint32_t before = last_target_up_to(pointer);
  for (const uint32_t i : {before, before + 1}) {
    if (i >= targets_.size()) continue;
    const Target& target = targets_[i];
    LeakCandidate& candidate = candidates_[target.candidate];
    const bool is_at_start = pointer - target.base < std::min(kLowTags, target.end - target.base);
    const auto is_within = [&](uint64_t bytes) {
      return target.base - pointer <= bytes || pointer - target.end < bytes;
    };
    const bool is_just_outside =
        is_within(slack) && (is_within(kSlackWithinAnotherBlock) || !module_at(pointer));
    if (is_at_start) mark_candidates(pointer);
    if (is_just_outside && candidate.accepts_nearby_pointers) mark_found(candidate);
  }
}

void Marker::mark_heap_block(AddressRange block, uint8_t flags) {
  if (!(flags & kInternalBlock) && first_visit(block.base)) pending_.push_back(block);
}

void Marker::mark(uintptr_t pointer) {
  if (near_targets_.contains(pointer)) mark_candidates(pointer);
  if (pointer - kLowestMapping >= kAddressLimit) return;
  const auto block = heap_shadow.live_block_holding(pointer);
  if (block && block->contains(pointer)) return mark_heap_block(*block, block->flags);
  if (pointers_ == Pointers::kPlain) return;
  // One past the end of a block, or one word before it.
  const auto near =
      block && pointer == block->end() ? block : heap_shadow.live_block_at(pointer + kWord);
  if (near) mark_heap_block(*near, near->flags);
}

void Marker::mark_disguised(uintptr_t word) {
  constexpr uintptr_t kHeapAlignment = 16;
  const uintptr_t pointer = untagged(word);
  if (near_targets_.contains(pointer)) mark_candidates_near(pointer);
  if (pointer % kHeapAlignment != 0 || pointer < kLowestMapping) return;
  if (const auto block = heap_shadow.live_block_at(pointer)) mark_heap_block(*block, block->flags);
}

// In rounds sorted by address, so that neighbouring blocks share one read.
void Marker::drain() {
  std::vector<AddressRange> round;
  while (!pending_.empty() && !found_all()) {
    round.swap(pending_);
    pending_.clear();
    std::ranges::sort(round, {}, &AddressRange::base);
    for (const AddressRange& range : round) {
      if (range.size <= kMaybeSparse) {
        scan_words(range);
        continue;
      }
      for_each_touched_page(range, [&](uintptr_t page, const PageWords&) {
        // Include an unaligned word that starts in this page and ends in the next.
        scan_words(AddressRange::between(std::max(range.base, page),
                                         std::min(range.end(), page + kPageSize + kWord - 1)));
      });
    }
  }
}

void Marker::for_each_touched_page(AddressRange range,
                                   FunctionRef<void(uintptr_t, const PageWords&)> visit) {
  constexpr uint64_t kPresentOrSwapped = uint64_t{3} << 62;
  constexpr uint64_t kBatch = 8192;
  const uint64_t end_page = round_up(range.end(), kPageSize) / kPageSize;
  std::vector<uint64_t> entries;
  for (uint64_t first = range.base / kPageSize; first < end_page && !found_all(); first += kBatch) {
    // If pagemap cannot be read, every page counts as touched.
    entries.assign(std::min(kBatch, end_page - first), kPresentOrSwapped);
    page_table_.read(first * kWord, entries.data(), entries.size() * kWord);
    for (size_t i = 0; i < entries.size() && !found_all(); ++i) {
      const uintptr_t page = (first + i) * kPageSize;
      if (entries[i] & kPresentOrSwapped) visit(page, copy_of(page));
    }
  }
}

// The loader keeps each module's start and end side by side. The end is often where a block starts,
// but is no pointer to it.
void Marker::erase_module_ends(PageWords& words) const {
  for (size_t i = 1; i < words.size(); ++i) {
    if (words[i - 1] % kPageSize != 0 || !near_targets_.contains(words[i])) continue;
    const auto module = module_ends_.find(words[i - 1]);
    if (module != module_ends_.end() && module->second == round_up(words[i], kPageSize))
      words[i] = 0;
  }
}

// Reads through a copy, because another thread may unmap the memory at any moment.
const Marker::PageWords& Marker::copy_of(uintptr_t page) {
  PageCopy& copy = copies_[page / kPageSize % copies_.size()];
  if (copy.page != page) {
    copy.page = page;
    if (read_memory(page, copy.words.data(), kPageSize, Protection::kIgnored) != kPageSize) {
      copy.words = {};
    }
    erase_module_ends(copy.words);
  }
  return copy.words;
}

void Marker::scan_words(AddressRange range) {
  const uintptr_t end = range.end() & ~(kWord - 1);
  for (uintptr_t at = round_up(range.base, kWord); at < end && !found_all();) {
    const uintptr_t page = at & ~(kPageSize - 1);
    const PageWords& words = copy_of(page);
    for (const uintptr_t stop = std::min(end, page + kPageSize); at < stop; at += kWord) {
      const uintptr_t word = words[at % kPageSize / kWord];
      if (word - kLowestMapping < kAddressLimit || near_targets_.contains(word)) mark(word);
    }
  }
  if (pointers_ == Pointers::kAlsoDisguised) scan_bytes(range);
}

void Marker::scan_bytes(AddressRange range) {
  uintptr_t window = 0;  // the last eight bytes
  for (uintptr_t at = range.base; at < range.end() && !found_all();) {
    const uintptr_t page = at & ~(kPageSize - 1);
    const auto* bytes = reinterpret_cast<const uint8_t*>(copy_of(page).data());
    for (const uintptr_t stop = std::min(range.end(), page + kPageSize); at < stop; ++at) {
      window = window >> 8 | uintptr_t{bytes[at - page]} << 56;
      if (untagged(window) != 0 && at - range.base >= kWord - 1) mark_disguised(window);
    }
  }
}

}  // namespace hipcheck
