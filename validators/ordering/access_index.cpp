#include "validators/ordering/access_index.h"

#include <ranges>
#include <utility>

namespace hipcheck {
namespace {

// A run of this size grows no further, so that the oldest accesses can be dropped on their own.
constexpr size_t kFullRun = AccessIndex::kAccessesKept / 2;

constinit std::atomic<size_t> index_count{0};
constinit std::atomic<bool> has_overflowed{false};

}  // namespace

AccessIndex::AccessIndex() {
  recent_.reserve(kRecent);
  ++index_count;
}

AccessIndex::~AccessIndex() { --index_count; }

bool AccessIndex::any_exists() { return index_count.load(std::memory_order_relaxed) != 0; }

bool AccessIndex::take_overflow() {
  return has_overflowed.load(std::memory_order_relaxed) && has_overflowed.exchange(false);
}

Replaced AccessIndex::add(RaceSearch& search) {
  const AccessRecord& access = search.access;
  AccessRecord* superseded = nullptr;
  if (recent_bounds_.begin < search.end && access.region.base < recent_bounds_.end) {
    for (AccessRecord& earlier : recent_ | std::views::reverse) {
      if (earlier.region.base >= search.end) continue;
      if (!search.follows(earlier)) {
        search.compare_unordered(earlier);
      } else if (!superseded && is_equal(access, earlier)) {
        superseded = &earlier;
      }
    }
  }
  if (run_bounds_.may_conflict_with(search)) {
    const uint64_t stream_bit = bit_of(access.epoch.stream);
    for (SortedRun& run : runs_ | std::views::reverse) run.search(search, stream_bit);
  }
  if (superseded) return Replaced(std::exchange(*superseded, access));
  add(access);
  return {};
}

void AccessIndex::add(const AccessRecord& access) {
  if (recent_.size() == kRecent) flush_recent();
  recent_.push_back(access);
  recent_bounds_.include(access);
}

// A stream whose bit another has taken searches without memos. Now and then the bits are dealt
// again, since the streams that use a block change.
uint64_t AccessIndex::bit_of(uint32_t stream) {
  constexpr uint32_t kBits = 64, kUnowned = UINT32_MAX, kMissesBetweenDeals = 4096;
  if (memo_streams_.empty() || memo_misses_ == kMissesBetweenDeals) {
    for (SortedRun& run : runs_) run.forget_memos();
    memo_streams_.assign(kBits, kUnowned);
    memo_misses_ = 0;
  }
  uint32_t& owner = memo_streams_[stream % kBits];
  if (owner == kUnowned) owner = stream;
  memo_misses_ += owner != stream;
  return owner == stream ? uint64_t{1} << (stream % kBits) : 0;
}

AccessRecord* AccessIndex::find(FunctionRef<bool(const AccessRecord&)> is_wanted) {
  const auto find_in = [&](std::span<AccessRecord> accesses) {
    const auto found = std::ranges::find_if(accesses, is_wanted);
    return found == accesses.end() ? nullptr : &*found;
  };
  AccessRecord* found = find_in(recent_);
  for (auto run = runs_.rbegin(); !found && run != runs_.rend(); ++run)
    found = find_in(run->accesses());
  return found;
}

void AccessIndex::flush_recent() {
  const auto precedes = [](const auto& a, const auto& b) { return SortedRun::precedes(a, b); };
  if (!std::ranges::is_sorted(recent_, precedes)) std::ranges::sort(recent_, precedes);
  // Chunks of a buffer usually come in order of address, and then need no merging.
  if (runs_.empty() || runs_.back().size() >= kFullRun ||
      !SortedRun::precedes(runs_.back().accesses().back(), recent_.front())) {
    runs_.emplace_back();
  }
  runs_.back().append(recent_);
  run_bounds_.include(recent_bounds_);
  recent_.clear();
  recent_bounds_ = {};
  merge_runs();
}

void AccessIndex::merge_runs() {
  while (runs_.size() > 1) {
    SortedRun &older = runs_.end()[-2], &newer = runs_.back();
    if (older.size() >= kFullRun || older.size() > 2 * newer.size()) break;
    older.merge(newer.accesses());
    runs_.pop_back();
  }
  if (runs_.back().is_due_for_merge()) runs_.back().merge({});
  if (runs_.back().size() == 0) runs_.pop_back();
  if (runs_.empty()) run_bounds_ = {};
  if (runs_.size() > 2 && runs_[1].size() >= kFullRun && runs_[2].size() >= kFullRun)
    drop_oldest_run();
}

void AccessIndex::drop_oldest_run() {
  runs_.front().merge({});
  if (runs_.front().size() != 0) has_overflowed = true;
  runs_.erase(runs_.begin());
}

}  // namespace hipcheck
