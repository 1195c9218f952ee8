// Races between the nodes of random graphs, held against plain reachability.
#include "validators/graphs/branches.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace hipcheck {
namespace {

struct RandomGraph {
  explicit RandomGraph(uint32_t seed) : random(seed) {
    for (uint32_t step = 1, count = 2 + below(16); step < count; ++step) {
      Step& added = steps.emplace_back();
      std::set<uint32_t>& before = ancestors.emplace_back();
      for (uint32_t edges = 1 + below(3); edges > 0; --edges) {
        const uint32_t dependency = below(step);
        added.follows.push_back(step - dependency);
        before.insert(dependency);
        before.insert(ancestors[dependency].begin(), ancestors[dependency].end());
      }
      const uint64_t width = uint64_t{1} << below(6);
      const Region region{8 * uint64_t{below(8)}, width, width + 8, 1 + below(2)};
      accesses.push_back(
          {{Block(), region, below(2) ? AccessKind::kRead : AccessKind::kWrite, ""}, step});
    }
  }

  uint32_t below(uint32_t limit) { return random() % limit; }

  bool race(const StepAccess& later, const StepAccess& earlier) const {
    return earlier.step < later.step && !ancestors[later.step].contains(earlier.step) &&
           (may_write(later.access.kind) || may_write(earlier.access.kind)) &&
           shared_byte(later.access.region, earlier.access.region);
  }

  std::mt19937 random;
  std::vector<Step> steps = std::vector<Step>(1);
  std::vector<std::set<uint32_t>> ancestors = std::vector<std::set<uint32_t>>(1);
  std::vector<StepAccess> accesses;
};

TEST(Branches, RacesAreNeitherMissedNorInvented) {
  size_t races = 0;
  for (uint32_t seed = 0; seed < 2000; ++seed) {
    const RandomGraph graph(seed);
    std::set<uint32_t> found, expected;
    find_branch_races(graph.steps, graph.accesses,
                      [&](const StepAccess& later, const StepAccess& earlier, uint64_t) {
                        EXPECT_TRUE(graph.race(later, earlier)) << "seed " << seed;
                        found.insert(later.step);
                      });
    for (const StepAccess& later : graph.accesses) {
      for (const StepAccess& earlier : graph.accesses) {
        if (graph.race(later, earlier)) expected.insert(later.step);
      }
    }
    ASSERT_EQ(found, expected) << "seed " << seed;
    races += found.size();
  }
  EXPECT_GT(races, 1000U);
}

TEST(Branches, OneRaceIsFoundAmongTenThousandBranches) {
  constexpr uint32_t kBranches = 10000;
  std::vector<Step> steps(1);
  std::vector<StepAccess> accesses;
  for (uint32_t step = 1; step <= kBranches + 1; ++step) {
    steps.push_back({.follows = {step}});
    accesses.push_back(
        {{Block(), {uint64_t{step % kBranches} * 16, 16}, AccessKind::kWrite, ""}, step});
  }
  std::vector<uint32_t> found;
  find_branch_races(steps, accesses,
                    [&](const StepAccess& later, const StepAccess& earlier, uint64_t) {
                      found.insert(found.end(), {later.step, earlier.step});
                    });
  EXPECT_EQ(found, (std::vector<uint32_t>{kBranches + 1, 1}));
}

}  // namespace
}  // namespace hipcheck
