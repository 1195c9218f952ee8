// What a block's history keeps of a program that never waits.
#include "validators/ordering/history.h"

#include <gtest/gtest.h>

#include "validators/checks/races/races.h"

namespace hipcheck {
namespace {

class Histories : public testing::Test {
 protected:
  size_t races_of(Stream& stream, Region region, AccessKind use = AccessKind::kWrite) {
    std::vector<Conflict> conflicts;
    const auto hold = ordering().enqueue(stream);
    history.add({region, stream.epoch(), 1, 1, use}, stream, ordering(), conflicts);
    return conflicts.size();
  }

  Stream& a = ordering().create_stream(0, StreamKind::kNonBlocking, 1);
  Stream& b = ordering().create_stream(0, StreamKind::kNonBlocking, 2);
  History history{};
};

TEST_F(Histories, KeepOneOfEqualAccesses) {
  for (int i = 0; i < 10000; ++i) ASSERT_EQ(races_of(a, {1000U + i % 3 * 16, 16}), 0U);
  EXPECT_EQ(races_of(b, {1000, 48}), 3U);
}

TEST_F(Histories, KeepTheFirstOfManyChunks) {
  for (uint64_t i = 0; i < 10000; ++i) ASSERT_EQ(races_of(a, {1000 + i * 16, 16}), 0U);
  EXPECT_EQ(races_of(b, {1000, 1}, AccessKind::kRead), 1U);
}

TEST_F(Histories, KeepOnlyTheLatestOfManyScatteredAccesses) {
  constexpr uint64_t kCount = 4 * History::kAccessesKeptPerStream;
  for (uint64_t i = 1; i <= kCount; ++i) races_of(a, {i * 32, 16});
  const uint64_t oldest_kept = kCount - History::kAccessesKeptPerStream + 1;
  EXPECT_EQ(races_of(b, {oldest_kept * 32, 16}), 1U);
  EXPECT_EQ(races_of(b, {(oldest_kept - 1) * 32, 16}), 0U);
}

TEST_F(Histories, ForgetWorkThatWasTurnedDown) {
  races_of(a, {1000, 16});
  history.retract({{1000, 16}, a.epoch(), 1, 1, AccessKind::kWrite}, {});
  EXPECT_EQ(races_of(b, {1000, 16}), 0U);
}

}  // namespace
}  // namespace hipcheck
