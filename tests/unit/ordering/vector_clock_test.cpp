#include "validators/ordering/vector_clock.h"

#include <gtest/gtest.h>

#include <map>
#include <random>

namespace hipcheck {
namespace {

using Ticks = std::map<uint64_t, uint64_t>;  // by stream

Ticks ticks_of(const VectorClock& clock) {
  Ticks ticks;
  clock.find([&](Epoch epoch) {
    return !ticks.emplace(uint64_t{epoch.stream}, uint64_t{epoch.tick}).second;
  });
  return ticks;
}

TEST(VectorClocks, BehaveLikeMaps) {
  std::mt19937 random(1);
  for (int round = 0; round < 100; ++round) {
    std::array<std::pair<VectorClock, Ticks>, 4> clocks;
    for (int step = 0; step < 60; ++step) {
      auto& [clock, expected] = clocks[random() % clocks.size()];
      const auto [other, added] = clocks[random() % clocks.size()];
      const Epoch epoch{1 + random() % 9, random() % (uint64_t{1} << random() % 21)};
      clock.add(epoch);
      expected[epoch.stream] = std::max<uint64_t>(expected[epoch.stream], epoch.tick);
      if (random() % 3 == 0) {
        clock.add(other);
        for (const auto& [stream, tick] : added)
          expected[stream] = std::max(expected[stream], tick);
      }
      ASSERT_EQ(ticks_of(clock), expected);
      ASSERT_EQ(ticks_of(other), added);
      ASSERT_TRUE(clock.follows(epoch));
      ASSERT_FALSE(clock.follows({expected[epoch.stream] + 1, epoch.stream}));
    }
  }
}

TEST(VectorClocks, MarkWhatTheyShareOnlyOnce) {
  VectorClock clock;
  for (uint64_t stream = 0; stream < 1000; ++stream) clock.add({1, stream});
  VectorClock later = clock;
  later.add({2, 500});
  const auto marks = [](const VectorClock& awaited, Wait wait) {
    size_t count = 0;
    awaited.mark_waited(wait, [&](Epoch) { ++count; });
    return count;
  };
  EXPECT_EQ(marks(clock, Wait::kIncidental), 1000U);
  EXPECT_EQ(marks(clock, Wait::kPromised), 1000U);
  EXPECT_EQ(marks(clock, Wait::kIncidental), 0U);
  EXPECT_EQ(marks(later, Wait::kPromised), 8U);
}

}  // namespace
}  // namespace hipcheck
