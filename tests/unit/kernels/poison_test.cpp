#include "validators/deep/poison.h"

#include <gtest/gtest.h>

#include <bit>
#include <climits>
#include <random>
#include <vector>

namespace hipcheck {
namespace {

PoisonScan scan_of(const std::vector<uint32_t>& words) {
  PoisonScan scan;
  const size_t half = words.size() / 2;  // in two pieces, as a large copy is read
  scan.add(0, std::span(words).first(half));
  scan.add(4 * half, std::span(words).subspan(half));
  return scan;
}

std::vector<uint32_t> poisoned(size_t count, const std::vector<size_t>& places) {
  std::vector<uint32_t> words(count);
  for (const size_t place : places) words[place] = kPoison;
  return words;
}

TEST(Poison, ARunIsFoundAndLocated) {
  const PoisonScan scan = scan_of(poisoned(20, {8, 9, 10, 11}));
  EXPECT_TRUE(scan.found_unwritten());
  EXPECT_EQ(scan.first_offset(), 32);
  EXPECT_EQ(scan.poisoned_bytes(), 16);
}

TEST(Poison, AScalarAndTheEndsOfAnArrayAreFound) {
  EXPECT_TRUE(scan_of({kPoison}).found_unwritten());
  EXPECT_TRUE(scan_of(poisoned(32, {0})).found_unwritten());
  EXPECT_TRUE(scan_of(poisoned(32, {0, 31})).found_unwritten());
}

TEST(Poison, PaddingAndChanceAreNot) {
  EXPECT_FALSE(scan_of(poisoned(4, {3})).found_unwritten());
  EXPECT_FALSE(scan_of(poisoned(32, {7, 15, 23, 31})).found_unwritten());
  EXPECT_FALSE(scan_of(poisoned(1000, {500})).found_unwritten());
  EXPECT_FALSE(scan_of({}).found_unwritten());
}

TEST(Poison, SurvivesAddition) {
  const volatile auto single = std::bit_cast<float>(kPoison);
  EXPECT_EQ(std::bit_cast<uint32_t>(single + 1.5F), kPoison);
  constexpr uint64_t kTwice = uint64_t{kPoison} << 32 | kPoison;
  const volatile auto wide = std::bit_cast<double>(kTwice);
  EXPECT_EQ(std::bit_cast<uint64_t>(wide + 1.5), kTwice);
  EXPECT_TRUE(scan_of({kPoison + 60000, kPoison - 3}).found_sums());
}

TEST(Poison, CommonValuesAreNoSums) {
  for (const uint32_t word : {0U, ~0U, uint32_t{INT_MAX}, 0x7fc00000U, 0x7ff80000U, 0x7f800000U}) {
    EXPECT_FALSE(scan_of({word}).found_sums()) << word;
  }
  std::mt19937 random(1);
  for (int round = 0; round < 20000; ++round) {
    const PoisonScan scan = scan_of({uint32_t(random()), uint32_t(random())});
    ASSERT_FALSE(scan.found_sums() || scan.found_unwritten());
  }
}

}  // namespace
}  // namespace hipcheck
