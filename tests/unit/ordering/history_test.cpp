// What a block's history keeps of a program that seldom waits.
#include "validators/ordering/history.h"

#include <gtest/gtest.h>

#include <random>

#include "validators/ordering/access_index.h"
#include "validators/ordering/host_wait.h"

namespace hipcheck {
namespace {

Stream& new_stream() { return ordering().create_stream(0, StreamKind::kNonBlocking, 1); }

class Histories : public testing::Test {
 protected:
  size_t races_of(Stream& stream, Region region, AccessKind kind = AccessKind::kWrite) {
    conflicts.clear();
    const auto hold = ordering().enqueue(stream);
    latest = {region, stream.epoch(), ++stacks, 1, kind};
    RaceSearch search(latest, stream, conflicts);
    replaced = history.add(search);
    return conflicts.size();
  }

  Stream &a = new_stream(), &b = new_stream();
  History history{};
  AccessRecord latest{};
  Replaced replaced;
  StackId stacks = 0;
  std::vector<Conflict> conflicts;
};

TEST_F(Histories, NameOneOfEqualAccesses) {
  for (int i = 0; i < 10000; ++i) ASSERT_EQ(races_of(a, {1000U + i % 40 * 16, 16}), 0U);
  EXPECT_EQ(races_of(b, {1000, 640}), 40U);
}

TEST_F(Histories, LoseNoneOfAHundredThousandScatteredAccesses) {
  constexpr uint64_t kCount = 100'000, kStride = 7919;
  const auto chunk = [](uint64_t i) { return Region{1000 + i * kStride % kCount * 32, 16}; };
  std::vector<Stream*> streams(64);
  for (Stream*& stream : streams) stream = &new_stream();
  for (uint64_t i = 0; i < kCount; ++i) ASSERT_EQ(races_of(*streams[i % 64], chunk(i)), 0U);
  for (uint64_t i = 0; i < kCount; ++i)
    ASSERT_EQ(races_of(b, chunk(i), AccessKind::kRead), 1U) << i;
}

TEST_F(Histories, KeepTheLatestPastTheLimit) {
  constexpr uint64_t kCount = 2 * AccessIndex::kAccessesKept;
  for (uint64_t i = 1; i <= kCount; ++i) races_of(a, {i * 32, 16});
  EXPECT_EQ(races_of(b, {(kCount - AccessIndex::kAccessesKept + 1) * 32, 16}), 1U);
  EXPECT_EQ(races_of(b, {32, 16}), 0U);
}

TEST_F(Histories, LetNoNumberOfDoubtfulRacesHideACertainOne) {
  races_of(b, {1000, 16});
  for (uint64_t i = 1; i < 500; ++i)
    races_of(a, {1000 + i * 16, 16}, i % 2 ? AccessKind::kWrite : AccessKind::kKernelUnknown);
  HostWait(a, Wait::kIncidental).complete_if(true);
  races_of(new_stream(), {1000, 8000}, AccessKind::kRead);
  EXPECT_EQ(std::ranges::count(conflicts, Wait::kNone, &Conflict::order), 1);
}

TEST_F(Histories, ForgetWorkThatWasRefused) {
  races_of(a, {1000, 16});
  history.retract(latest, replaced);
  EXPECT_EQ(races_of(b, {1000, 16}), 0U);
}

TEST_F(Histories, RestoreWhatRefusedWorkSuperseded) {
  races_of(a, {1000, 16});
  const Epoch first = latest.epoch;
  ordering().wait_on_stream(b, ordering().record(a));
  races_of(b, {1000, 16});
  history.retract(latest, replaced);
  ASSERT_EQ(races_of(new_stream(), {1000, 16}), 1U);
  EXPECT_EQ(conflicts[0].earlier.epoch, first);
}

// The plain way compares each access with all before it. A race may be named through an equal,
// later access, so the two are compared by the regions and kinds that they find.
TEST_F(Histories, FindWhatComparingAllPairsFinds) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    std::mt19937 random(seed);
    std::vector<Stream*> streams(2 + seed * seed);
    for (Stream*& stream : streams) stream = &new_stream();
    const auto any_stream = [&]() -> Stream& { return *streams[random() % streams.size()]; };
    std::vector<AccessRecord> all;
    history.clear();
    for (int step = 0; step < 1200; ++step) {
      if (random() % 4 == 0)
        ordering().wait_on_stream(any_stream(), ordering().record(any_stream()));
      if (random() % 200 == 0) HostWait(any_stream(), Wait::kPromised).complete_if(true);
      const uint64_t base = 1000 + (seed % 3 == 0 ? step % 400 : random() % 400) * 16;
      const Region region = random() % 50 == 0 ? Region{base, 8, 64, 20}
                                               : Region{base, random() % 20 == 0 ? 900U : 16U};
      Stream& stream = any_stream();
      races_of(stream, region, random() % 2 ? AccessKind::kRead : AccessKind::kWrite);
      const auto races = [&](const AccessRecord& earlier) {
        return (may_write(earlier.kind) || may_write(latest.kind)) &&
               shared_byte(earlier.region, region) &&
               ordering().order_of(earlier.epoch, stream) != Wait::kPromised;
      };
      for (const Conflict& conflict : conflicts) ASSERT_TRUE(races(conflict.earlier));
      for (const AccessRecord& earlier : all) {
        const auto names_it = [&](const Conflict& conflict) {
          return is_equal(conflict.earlier, earlier);
        };
        ASSERT_TRUE(conflicts.size() == RaceSearch::kMaxConflicts || !races(earlier) ||
                    std::ranges::any_of(conflicts, names_it))
            << "seed " << seed << ", step " << step;
      }
      if (random() % 30 == 0) {
        history.retract(latest, replaced);
      } else {
        all.push_back(latest);
      }
    }
  }
}

}  // namespace
}  // namespace hipcheck
