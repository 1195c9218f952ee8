#include "validators/ordering/sorted_run.h"

#include <tuple>

namespace hipcheck {

// Repeats of one access end up side by side, oldest first.
bool SortedRun::precedes(const AccessRecord& a, const AccessRecord& b) {
  if (a.region.base != b.region.base) return a.region.base < b.region.base;
  const auto key = [](const AccessRecord& access) {
    const Region& region = access.region;
    return std::tuple(region.width, region.pitch, region.rows, region.slices, region.slice_rows,
                      access.kind, uint64_t{access.epoch.stream}, uint64_t{access.epoch.tick});
  };
  return key(a) < key(b);
}

void SortedRun::append(std::span<const AccessRecord> sorted) {
  const size_t old_size = size();
  accesses_.insert(accesses_.end(), sorted.begin(), sorted.end());
  if (old_size == 0) size_after_merge_ = size();
  rebuild_tree_from(old_size);
}

void SortedRun::merge(std::span<const AccessRecord> newer) {
  const auto old_size = std::ssize(accesses_);
  accesses_.insert(accesses_.end(), newer.begin(), newer.end());
  if (!newer.empty()) {
    std::inplace_merge(accesses_.begin(), accesses_.begin() + old_size, accesses_.end(), precedes);
  }
  const Ordering& order = ordering();
  size_t kept = 0;
  for (const AccessRecord& access : accesses_) {
    if (access.region.width == 0 || order.is_finished(access.epoch)) continue;
    if (kept != 0 && repeats(access, accesses_[kept - 1])) --kept;
    accesses_[kept++] = access;
  }
  accesses_.resize(kept);
  if (accesses_.capacity() > 4 * kept) accesses_.shrink_to_fit();
  size_after_merge_ = kept;
  rebuild_tree_from(0);
}

void SortedRun::rebuild_tree_from(size_t first_access) {
  const auto summarise = [](const auto& below, size_t first, std::vector<Node>& nodes) {
    nodes.resize(first / kFanOut);
    for (size_t i = nodes.size() * kFanOut; i < below.size(); ++i) {
      if (i % kFanOut == 0) nodes.emplace_back();
      nodes.back().include(below[i]);
    }
  };
  size_t level = 0;
  for (size_t first = first_access, count = size(); count > 1 || (level == 0 && count == 1);
       count = levels_[level++].size(), first /= kFanOut) {
    if (level == levels_.size()) levels_.emplace_back();
    first = std::min(first, levels_[level].size() * kFanOut);
    if (level == 0) {
      summarise(accesses_, first, levels_[0]);
    } else {
      summarise(levels_[level - 1], first, levels_[level]);
    }
  }
  levels_.resize(level);
}

// Returns whether the searching stream is now known to follow all accesses below the node.
bool SortedRun::search_node(RaceSearch& search, uint64_t stream_bit, size_t level, size_t index) {
  Node& node = levels_[level][index];
  if ((node.followed_by & stream_bit) != 0) return true;
  if (!node.may_conflict_with(search) || search.is_full()) return false;
  const size_t first = index * kFanOut;
  const size_t count = level == 0 ? size() : levels_[level - 1].size();
  bool follows_all = true;
  for (size_t child = std::min(first + kFanOut, count); child-- > first;) {
    if (level != 0) {
      const Node& below = levels_[level - 1][child];
      follows_all &= below.may_conflict_with(search)
                         ? search_node(search, stream_bit, level - 1, child)
                         : (below.followed_by & stream_bit) != 0;
    } else if (const AccessRecord& earlier = accesses_[child]; !search.follows(earlier)) {
      search.compare_unordered(earlier);
      follows_all = false;
    }
  }
  if (follows_all) node.followed_by |= stream_bit;
  return follows_all;
}

void SortedRun::forget_memos() {
  for (std::vector<Node>& nodes : levels_) {
    for (Node& node : nodes) node.followed_by = 0;
  }
}

}  // namespace hipcheck
