#pragma once
#include <algorithm>
#include <span>
#include <vector>

#include "validators/ordering/race_search.h"

namespace hipcheck {

// The smallest address ranges that hold some accesses, and the writes among them.
struct Bounds {
  uint64_t begin = UINT64_MAX;
  uint64_t end = 0;
  uint64_t written_end = 0;

  void include(const Bounds& other) {
    *this = {std::min(begin, other.begin), std::max(end, other.end),
             std::max(written_end, other.written_end)};
  }
  void include(const AccessRecord& access) {
    const uint64_t last = access.region.end();
    include(Bounds{access.region.base, last, may_write(access.kind) ? last : 0});
  }
  bool may_conflict_with(const RaceSearch& search) const {
    const AccessRecord& access = search.access;
    return begin < search.end && access.region.base < (may_write(access.kind) ? end : written_end);
  }
};

// Accesses in order of address, under a static interval tree.
class SortedRun {
 public:
  static bool precedes(const AccessRecord& a, const AccessRecord& b);

  size_t size() const { return accesses_.size(); }
  std::span<AccessRecord> accesses() { return accesses_; }

  // `sorted` must not begin before the run's last access.
  void append(std::span<const AccessRecord> sorted);
  // Takes in `newer`. Drops finished accesses, and those that a later one repeats.
  void merge(std::span<const AccessRecord> newer);
  // Whether the run has doubled since it last dropped anything.
  bool is_due_for_merge() const { return size() >= 2 * size_after_merge_; }

  // `stream_bit` stands for the searching stream in the tree's memos.
  void search(RaceSearch& search, uint64_t stream_bit) {
    if (!levels_.empty()) search_node(search, stream_bit, levels_.size() - 1, 0);
  }
  void forget_memos();

 private:
  static constexpr size_t kFanOut = 8;

  struct Node : Bounds {
    // A bit for each stream that is known to follow all accesses below. That never stops holding,
    // and it keeps work on a whole buffer from visiting all of the buffer's chunks every time.
    uint64_t followed_by = 0;
  };

  void rebuild_tree_from(size_t first_access);
  bool search_node(RaceSearch& search, uint64_t stream_bit, size_t level, size_t index);

  std::vector<AccessRecord> accesses_;
  std::vector<std::vector<Node>> levels_;  // the leaves first, the root last
  size_t size_after_merge_ = 0;
};

}  // namespace hipcheck
