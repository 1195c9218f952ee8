#include "validators/graphs/branches.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <unordered_map>

#include "report/live/run.h"

namespace hipcheck {
namespace {

// The search gives up past this many comparisons, so that it grows no faster than the graph.
constexpr uint64_t kEffortAtLeast = uint64_t{1} << 24;
constexpr uint64_t kEffortPerStep = 1024;
constexpr size_t kEqualTouchesKept = 16;

// Lays the steps on as few chains as it easily can. A chain is then like a stream.
class Chains {
 public:
  Chains(std::span<const Step> steps, uint64_t& effort)
      : steps_(steps), places_(steps.size()), effort_(effort) {
    for (uint32_t step = 0; step < steps.size(); ++step) {
      for (const uint32_t back : steps[step].follows) ++places_[step - back].dependents_left;
    }
  }

  // Steps are entered in order. Returns what this one follows, itself included.
  const Clock& enter(uint32_t step) {
    Place& place = places_[step];
    for (const uint32_t back : steps_[step].follows) {
      Place& dependency = places_[step - back];
      for (const Epoch epoch : dependency.clock) {
        place.clock.add(epoch);
        ++effort_;
      }
      if (--dependency.dependents_left == 0) dependency.clock = {};
    }
    const auto tail = std::find_if(place.clock.begin(), place.clock.end(), [&](Epoch epoch) {
      return lengths_[epoch.stream] == epoch.tick;
    });
    const uint64_t chain = tail == place.clock.end() ? lengths_.size() : uint64_t{tail->stream};
    if (chain == lengths_.size()) lengths_.push_back(0);
    place.epoch = {++lengths_[chain], chain};
    place.clock.add(place.epoch);
    return place.clock;
  }

  Epoch epoch_of(uint32_t step) const { return places_[step].epoch; }
  bool is_full() const { return lengths_.size() == kMaxChains; }

 private:
  static constexpr size_t kMaxChains = 1 << 20;  // as many as an Epoch can name

  struct Place {
    Epoch epoch;
    Clock clock;
    uint32_t dependents_left = 0;
  };

  std::span<const Step> steps_;
  std::vector<Place> places_;
  std::vector<uint32_t> lengths_;
  uint64_t& effort_;
};

// The reads of one block, or its writes. Sorting by size class first bounds how far before a region
// another can begin and still reach it.
class Touched {
 public:
  // Of equal touches, those that a later one follows are dropped.
  void add(const StepTouch& touch, FunctionRef<bool(const StepTouch*)> is_followed) {
    const Region& region = touch.touch.region;
    const int size_class = static_cast<int>(std::bit_width(region.end() - region.base)) - 1;
    size_classes_ |= uint64_t{1} << size_class;
    auto& equal = by_region_[{size_class, region.base, region.width, region.pitch, region.rows,
                              region.slices, region.slice_rows, touch.touch.use}];
    std::erase_if(equal, is_followed);
    if (equal.size() == kEqualTouchesKept) equal.pop_back();
    equal.push_back(&touch);
  }

  void for_each_near(const Region& region, FunctionRef<void(const StepTouch&)> visit) const {
    for (uint64_t left = size_classes_; left != 0; left &= left - 1) {
      const int size_class = std::countr_zero(left);
      const uint64_t reach = (uint64_t{2} << size_class) - 1;
      const auto end = first_from(size_class, region.end());
      for (auto entry = first_from(size_class, region.base - std::min(region.base, reach));
           entry != end; ++entry) {
        for (const StepTouch* touch : entry->second) visit(*touch);
      }
    }
  }

 private:
  using Key = std::tuple<int, uint64_t, uint64_t, uint64_t, uint32_t, uint32_t, uint32_t, Use>;
  using Map = std::map<Key, std::vector<const StepTouch*>>;

  Map::const_iterator first_from(int size_class, uint64_t base) const {
    return by_region_.lower_bound({size_class, base, 0, 0, 0, 0, 0, Use{}});
  }

  Map by_region_;
  uint64_t size_classes_ = 0;
};

bool is_one_line(std::span<const Step> steps) {
  return std::ranges::all_of(steps.subspan(1), [](const Step& step) {
    return std::ranges::find(step.follows, 1U) != step.follows.end();
  });
}

bool passes(const Step& step, StepTest test) {
  const NodeWork* work = step.active_work();
  return work && test(*work);
}

}  // namespace

std::vector<bool> steps_after(std::span<const Step> steps, StepTest test) {
  std::vector<bool> after(steps.size());
  for (size_t i = 0; i < steps.size(); ++i) {
    after[i] = std::ranges::any_of(steps[i].follows, [&](uint32_t back) {
      return after[i - back] || passes(steps[i - back], test);
    });
  }
  return after;
}

std::vector<bool> steps_up_to(std::span<const Step> steps, StepTest test) {
  std::vector<bool> up_to(steps.size());
  for (size_t i = steps.size(); i-- > 0;) {
    if (!up_to[i] && !passes(steps[i], test)) continue;
    up_to[i] = true;
    for (const uint32_t back : steps[i].follows) up_to[i - back] = true;
  }
  return up_to;
}

void find_branch_races(std::span<const Step> steps, std::span<const StepTouch> touches,
                       FunctionRef<void(const StepTouch&, const StepTouch&, uint64_t)> found) {
  if (touches.empty() || is_one_line(steps)) return;
  struct Accesses {
    Touched reads;
    Touched writes;
  };
  std::unordered_map<BlockId, Accesses> by_block;
  uint64_t effort = 0;
  Chains chains(steps, effort);
  auto next = touches.begin();
  for (uint32_t step = 0; next != touches.end(); ++step) {
    if (effort > kEffortAtLeast + kEffortPerStep * steps.size() || chains.is_full()) {
      return add_remark("a very wide graph was checked only in part for races between its nodes");
    }
    const Clock& clock = chains.enter(step);
    const auto is_followed = [&](const StepTouch* earlier) {
      return clock.follows(chains.epoch_of(earlier->step));
    };
    for (; next != touches.end() && next->step == step; ++next) {
      const Touch& touch = next->touch;
      const auto compare = [&](const StepTouch& earlier) {
        ++effort;
        if (is_followed(&earlier)) return;
        const auto shared = shared_byte(touch.region, earlier.touch.region);
        if (shared) found(*next, earlier, *shared);
      };
      auto& [reads, writes] = by_block[touch.block.id()];
      writes.for_each_near(touch.region, compare);
      if (may_write(touch.use)) reads.for_each_near(touch.region, compare);
      (may_write(touch.use) ? writes : reads).add(*next, is_followed);
    }
  }
}

}  // namespace hipcheck
