#include "validators/ordering/history.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "report/live/run.h"

namespace hipcheck {
namespace {

struct Comparison {
  const AccessRecord& access;
  const Stream& stream;
  const Ordering& ordering;
  std::vector<Conflict>& conflicts;

  bool is_ordered_after(const AccessRecord& earlier) const {
    return ordering.order_of(earlier.epoch, stream) == Wait::kPromised;
  }

  void against_unordered(const AccessRecord& earlier) const {
    if (!may_write(access.use) && !may_write(earlier.use)) return;
    if (earlier.region.base >= access.region.end() || access.region.base >= earlier.region.end() ||
        earlier.region.width == 0 || conflicts.size() >= History::kMaxConflicts) {
      return;
    }
    if (const auto shared = shared_byte(access.region, earlier.region)) {
      conflicts.push_back({earlier, *shared, ordering.order_of(earlier.epoch, stream)});
    }
  }
};

struct Hull {
  uint64_t begin = std::numeric_limits<uint64_t>::max();
  uint64_t end = 0;

  bool meets(const Hull& other) const { return begin < other.end && other.begin < end; }
  // Returns whether it grew.
  bool include(const Region& region) {
    if (region.base >= begin && region.end() <= end) return false;
    *this = {std::min(begin, region.base), std::max(end, region.end())};
    return true;
  }
};

// One stream's accesses, oldest first.
struct Lane {
  uint32_t stream;
  uint32_t oldest = 0;  // those before it are dropped
  Hull touched;
  Hull written;
  uint64_t apart_at = 0;  // when it was last found to meet no other lane
  std::vector<AccessRecord> accesses;

  bool meets(const Lane& other) const {
    return touched.meets(other.written) || written.meets(other.touched);
  }

  Replaced push(const AccessRecord& access, const Ordering& ordering) {
    constexpr ptrdiff_t kRepeatsSought = 4;
    const auto recent = accesses.end() - std::min(kRepeatsSought, std::ssize(accesses) - oldest);
    const auto repeated = std::find_if(recent, accesses.end(), [&](const AccessRecord& earlier) {
      return repeats(access, earlier);
    });
    if (repeated != accesses.end()) {
      const Replaced replaced(*repeated);
      std::move(repeated + 1, accesses.end(), repeated);
      accesses.back() = access;
      return replaced;
    }
    while (oldest < accesses.size() && ordering.is_finished(accesses[oldest].epoch)) ++oldest;
    if (accesses.size() - oldest == History::kAccessesKeptPerStream) drop_oldest();
    if (size_t{2} * oldest >= accesses.size()) {
      accesses.erase(accesses.begin(), accesses.begin() + std::exchange(oldest, 0));
    }
    accesses.push_back(access);
    return {};
  }

  // A loop over the chunks of a buffer loses nothing: its oldest accesses grow into one.
  void drop_oldest() {
    const AccessRecord& first = accesses[oldest];
    AccessRecord& second = accesses[++oldest];
    if (first.stack == second.stack && first.use == second.use && first.region.rows == 1 &&
        second.region.rows == 1 && first.region.end() == second.region.base) {
      second.region = {first.region.base, first.region.width + second.region.width};
      second.epoch = first.epoch;
    } else {
      add_remark(
          "races with more than 512 unwaited accesses to one block in between were not sought");
    }
  }
};

}  // namespace

class History::Lanes {
 public:
  void compare(const Comparison& comparison) {
    Lane& own = widened_lane(comparison.access);
    if (own.apart_at == shape_) return;
    bool apart = true;
    for (Lane& other : lanes_) {
      if (&other == &own || !own.meets(other)) continue;
      if (other.accesses.empty() || comparison.ordering.is_finished(other.accesses.back().epoch)) {
        other = {other.stream};
        continue;
      }
      apart = false;
      for (size_t i = other.accesses.size(); i-- > other.oldest;) {
        if (comparison.is_ordered_after(other.accesses[i])) break;
        comparison.against_unordered(other.accesses[i]);
      }
    }
    if (apart) own.apart_at = shape_;
  }

  Replaced push(const AccessRecord& access, const Ordering& ordering) {
    return widened_lane(access).push(access, ordering);
  }

  template <class Visit>
  void for_each_access(Visit visit) {
    for (Lane& lane : lanes_) {
      std::for_each(lane.accesses.begin() + lane.oldest, lane.accesses.end(), visit);
    }
  }

  void sort() {
    for (Lane& lane : lanes_) {
      std::stable_sort(lane.accesses.begin() + lane.oldest, lane.accesses.end(),
                       [](auto& a, auto& b) { return a.epoch.tick < b.epoch.tick; });
    }
  }

 private:
  Lane& widened_lane(const AccessRecord& access) {
    const auto stream = static_cast<uint32_t>(access.epoch.stream);
    if (last_ >= lanes_.size() || lanes_[last_].stream != stream) {
      auto found = std::lower_bound(lanes_.begin(), lanes_.end(), stream,
                                    [](const Lane& lane, uint32_t n) { return lane.stream < n; });
      if (found == lanes_.end() || found->stream != stream) found = lanes_.insert(found, {stream});
      last_ = found - lanes_.begin();
    }
    Lane& lane = lanes_[last_];
    if (lane.touched.include(access.region)) ++shape_;
    if (may_write(access.use) && lane.written.include(access.region)) ++shape_;
    return lane;
  }

  std::vector<Lane> lanes_;  // by stream
  size_t last_ = 0;
  uint64_t shape_ = 1;  // counts the times that any hull grew
};

History::History() = default;
History::~History() = default;

Replaced History::add(const AccessRecord& access, const Stream& stream, const Ordering& ordering,
                      std::vector<Conflict>& conflicts) {
  const Comparison comparison{access, stream, ordering, conflicts};

  if (lanes_) {
    lanes_->compare(comparison);
    return lanes_->push(access, ordering);
  }

  AccessRecord* room = nullptr;
  for (AccessRecord& earlier : few_) {
    if (repeats(access, earlier)) {
      room = &earlier;
    } else if (earlier.epoch.tick == 0 || ordering.is_finished(earlier.epoch)) {
      if (!room) room = &earlier;
    } else if (!comparison.is_ordered_after(earlier)) {
      comparison.against_unordered(earlier);
    }
  }
  if (room) {
    const Replaced replaced = repeats(access, *room) ? Replaced(*room) : Replaced();
    *room = access;
    return replaced;
  }
  if (few_[1].epoch.tick < few_[0].epoch.tick) std::swap(few_[0], few_[1]);
  lanes_ = std::make_unique<Lanes>();
  for (const AccessRecord& each : {few_[0], few_[1], access}) lanes_->push(each, ordering);
  few_ = {};
  return {};
}

void History::retract(const AccessRecord& access, const Replaced& replaced) {
  const auto undo = [&](AccessRecord& kept) {
    if (kept.epoch != access.epoch || !repeats(access, kept)) return;
    if (replaced.tick == 0) kept.region = {};
    if (replaced.tick == 0) return;
    kept = {
        kept.region, {replaced.tick, kept.epoch.stream}, replaced.stack, replaced.api, kept.use};
  };

  std::for_each(few_.begin(), few_.end(), undo);
  if (!lanes_) return;
  lanes_->for_each_access(undo);
  lanes_->sort();
}

std::optional<AccessRecord> History::unfinished(const Ordering& ordering,
                                                FunctionRef<bool(const AccessRecord&)> is_wanted) {
  std::optional<AccessRecord> found;
  const auto keep_if_unfinished = [&](const AccessRecord& access) {
    if (access.region.width != 0 && !ordering.is_finished(access.epoch) && is_wanted(access)) {
      found = access;
    }
  };

  std::for_each(few_.begin(), few_.end(), keep_if_unfinished);
  if (lanes_) lanes_->for_each_access(keep_if_unfinished);
  return found;
}

std::optional<AccessRecord> unfinished_access(Block block) {
  return lock_state_of<History>(block)->unfinished(ordering(),
                                                   [](const AccessRecord&) { return true; });
}

bool has_pending_peer_write(Block block) {
  const auto is_peer_write = [&](const AccessRecord& record) {
    return record.use == AccessKind::kWrite &&
           ordering().stream_of(record.epoch).device != block->device;
  };
  return lock_state_of<History>(block)->unfinished(ordering(), is_peer_write).has_value();
}

}  // namespace hipcheck
