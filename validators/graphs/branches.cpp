#include "validators/graphs/branches.h"

#include <algorithm>
#include <bit>
#include <map>
#include <tuple>
#include <unordered_map>

#include "report/live/run.h"

namespace hipcheck {
namespace {

// The search gives up after this much work, which keeps it linear in the size of the graph.
constexpr uint64_t kEffortAtLeast = uint64_t{1} << 24;
constexpr uint64_t kEffortPerStep = 1024;
constexpr size_t kEqualAccessesKept = 16;

// Greedily splits the steps into chains. Each chain acts as a stream in the vector clocks.
class Chains {
 public:
  Chains(std::span<const Step> steps, uint64_t& effort)
      : steps_(steps), positions_(steps.size()), effort_(effort) {
    for (uint32_t step = 0; step < steps.size(); ++step) {
      for (const uint32_t back : steps[step].follows) ++positions_[step - back].dependents_left;
    }
  }

  // Call for each step in order. Returns the step's vector clock, which includes the step itself.
  const VectorClock& enter(uint32_t step) {
    ChainPosition& position = positions_[step];
    for (const uint32_t back : steps_[step].follows) {
      ChainPosition& dependency = positions_[step - back];
      position.clock.add(dependency.clock);
      ++effort_;
      if (--dependency.dependents_left == 0) dependency.clock = {};
    }
    const auto tail = position.clock.find([&](Epoch epoch) {
      ++effort_;
      return lengths_[epoch.stream] == epoch.tick;
    });
    const uint64_t chain = tail ? uint64_t{tail->stream} : lengths_.size();
    if (chain == lengths_.size()) lengths_.push_back(0);
    position.epoch = {++lengths_[chain], chain};
    position.clock.add(position.epoch);
    return position.clock;
  }

  Epoch epoch_of(uint32_t step) const { return positions_[step].epoch; }
  bool is_full() const { return lengths_.size() == kMaxChains; }

 private:
  static constexpr size_t kMaxChains = 1 << 20;  // as many as an Epoch can name

  struct ChainPosition {
    Epoch epoch;
    VectorClock clock;
    uint32_t dependents_left = 0;
  };

  std::span<const Step> steps_;
  std::vector<ChainPosition> positions_;
  std::vector<uint32_t> lengths_;
  uint64_t& effort_;
};

// The reads, or the writes, of one block. Grouping by size class bounds how far before a region an
// overlapping one can start.
class AccessIndex {
 public:
  // Drops earlier accesses to the same region that happen before this one.
  void add(const StepAccess& access, FunctionRef<bool(const StepAccess*)> happens_before) {
    const Region& region = access.access.region;
    const int size_class = static_cast<int>(std::bit_width(region.end() - region.base)) - 1;
    size_classes_ |= uint64_t{1} << size_class;
    auto& equal = by_region_[{size_class, region.base, region.width, region.pitch, region.rows,
                              region.slices, region.slice_rows, access.access.kind}];
    std::erase_if(equal, happens_before);
    if (equal.size() == kEqualAccessesKept) equal.pop_back();
    equal.push_back(&access);
  }

  void for_each_near(const Region& region, FunctionRef<void(const StepAccess&)> visit) const {
    for (uint64_t left = size_classes_; left != 0; left &= left - 1) {
      const int size_class = std::countr_zero(left);
      const uint64_t reach = (uint64_t{2} << size_class) - 1;
      const auto end = first_from(size_class, region.end());
      for (auto entry = first_from(size_class, region.base - std::min(region.base, reach));
           entry != end; ++entry) {
        for (const StepAccess* access : entry->second) visit(*access);
      }
    }
  }

 private:
  using Key =
      std::tuple<int, uint64_t, uint64_t, uint64_t, uint32_t, uint32_t, uint32_t, AccessKind>;
  using Map = std::map<Key, std::vector<const StepAccess*>>;

  Map::const_iterator first_from(int size_class, uint64_t base) const {
    return by_region_.lower_bound({size_class, base, 0, 0, 0, 0, 0, AccessKind{}});
  }

  Map by_region_;
  uint64_t size_classes_ = 0;
};

bool is_single_chain(std::span<const Step> steps) {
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

void find_branch_races(std::span<const Step> steps, std::span<const StepAccess> accesses,
                       FunctionRef<void(const StepAccess&, const StepAccess&, uint64_t)> found) {
  if (accesses.empty() || is_single_chain(steps)) return;
  struct Accesses {
    AccessIndex reads;
    AccessIndex writes;
  };
  std::unordered_map<BlockId, Accesses> by_block;
  uint64_t effort = 0;
  Chains chains(steps, effort);
  auto next = accesses.begin();
  for (uint32_t step = 0; next != accesses.end(); ++step) {
    if (effort > kEffortAtLeast + kEffortPerStep * steps.size() || chains.is_full()) {
      return add_remark("a very wide graph was checked only in part for races between its nodes");
    }
    const VectorClock& clock = chains.enter(step);
    const auto happens_before = [&](const StepAccess* earlier) {
      return clock.follows(chains.epoch_of(earlier->step));
    };
    for (; next != accesses.end() && next->step == step; ++next) {
      const Access& access = next->access;
      const auto compare = [&](const StepAccess& earlier) {
        ++effort;
        if (happens_before(&earlier)) return;
        const auto shared = shared_byte(access.region, earlier.access.region);
        if (shared) found(*next, earlier, *shared);
      };
      auto& [reads, writes] = by_block[access.block.id()];
      writes.for_each_near(access.region, compare);
      if (may_write(access.kind)) reads.for_each_near(access.region, compare);
      (may_write(access.kind) ? writes : reads).add(*next, happens_before);
    }
  }
}

}  // namespace hipcheck
