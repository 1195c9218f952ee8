// Spans and overlap, held against a model that lists every byte.
#include "validators/geometry/region.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace hipcheck {
namespace {

struct Box {
  uint64_t address;
  Position origin;
  Extent extent;
  Layout layout;

  Region region() const { return strided_region(address, origin, extent, layout).value(); }

  std::set<uint64_t> bytes() const {
    std::set<uint64_t> all;
    for (uint64_t z = origin.z; z < origin.z + extent.depth; ++z) {
      for (uint64_t y = origin.y; y < origin.y + extent.height; ++y) {
        for (uint64_t x = origin.x; x < origin.x + extent.width; ++x) {
          all.insert(address + (z * layout.slice_rows + y) * layout.pitch + x);
        }
      }
    }
    return all;
  }
};

class Regions : public testing::Test {
 protected:
  uint64_t between(uint64_t low, uint64_t high) { return low + random_() % (high - low + 1); }

  Box any_box() {
    const Extent extent{between(1, 4), between(1, 7), between(1, 3)};
    return {between(1000, 1100),
            {between(0, 3), between(0, 2), between(0, 1)},
            extent,
            {extent.width + between(0, 1) * between(0, 20), extent.height + between(0, 2)}};
  }

 private:
  std::mt19937_64 random_{1};
};

TEST_F(Regions, SpanEndsAtTheLastByteTouched) {
  for (int i = 0; i < 3000; ++i) {
    const Box box = any_box();
    const std::set<uint64_t> bytes = box.bytes();
    ASSERT_EQ(span_of(box.origin, box.extent, box.layout), *bytes.rbegin() + 1 - box.address);
    ASSERT_EQ(box.region().base, *bytes.begin());
    ASSERT_EQ(box.region().end(), *bytes.rbegin() + 1);
    ASSERT_EQ(box.region().bytes(), bytes.size());
  }
}

TEST_F(Regions, SpanAgreesWithWideArithmeticNearOverflow) {
  const auto huge = [&] { return (uint64_t{1} << between(0, 63)) + between(0, 2); };
  int overflows = 0;
  for (int i = 0; i < 20000; ++i) {
    const Position origin{huge(), between(0, 1) * huge()};
    const Extent extent{huge(), huge()};
    const uint64_t pitch = huge();
    const __uint128_t rows = __uint128_t{origin.y} + extent.height - 1;
    const bool overflow = rows >> 64 || (rows * pitch + origin.x + extent.width) >> 64;
    const auto span = span_of(origin, extent, {pitch, extent.height});
    ASSERT_EQ(span.has_value(), !overflow);
    if (span) {
      ASSERT_TRUE(*span == rows * pitch + origin.x + extent.width);
    }
    overflows += overflow;
  }
  EXPECT_GT(overflows, 1000);
  EXPECT_LT(overflows, 19000);
}

TEST_F(Regions, OverlapIsExact) {
  int interleaved = 0;
  for (int i = 0; i < 20000; ++i) {
    const Box a = any_box();
    Box b = any_box();
    if (i % 3 == 0) b = {b.address, b.origin, a.extent, a.layout};
    const std::set<uint64_t> in_a = a.bytes(), in_b = b.bytes();
    const bool overlap =
        std::any_of(in_a.begin(), in_a.end(), [&](uint64_t byte) { return in_b.contains(byte); });
    const auto shared = shared_byte(a.region(), b.region());
    ASSERT_EQ(shared.has_value(), overlap) << "case " << i;
    if (shared) {
      ASSERT_TRUE(in_a.contains(*shared) && in_b.contains(*shared)) << "case " << i;
    }
    interleaved += !overlap && *in_a.begin() < *in_b.rbegin() && *in_b.begin() < *in_a.rbegin();
  }
  EXPECT_GT(interleaved, 500);
}

TEST_F(Regions, ColumnsOfBillionsOfRowsMeetWhereTheirPitchesDo) {
  const Region a{0, 1, 1'000'003, 4'000'000'000};
  EXPECT_EQ(shared_byte(a, {1, 1, 1'000'003, 4'000'000'000}), std::nullopt);
  EXPECT_EQ(shared_byte(a, {1, 1, 1'000'002, 4'000'000'000}), 1'000'003U);
  EXPECT_EQ(shared_byte(a, {1, 1, 1'000'004, 4'000'000'000}), 1 + 1'000'002ULL * 1'000'004);
}

}  // namespace
}  // namespace hipcheck
