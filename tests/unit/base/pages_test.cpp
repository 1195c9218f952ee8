#include "base/pages.h"

#include <gtest/gtest.h>

#include <set>

namespace hipcheck {
namespace {

TEST(Pages, AreAllListedHoweverManyThereAre) {
  std::set<uintptr_t> unlisted;
  for (int i = 0; i < 40'000; ++i)
    unlisted.insert(reinterpret_cast<uintptr_t>(map_pages(kPageSize)));
  for_each_hipcheck_mapping([&](uintptr_t base, size_t bytes) {
    unlisted.erase(unlisted.lower_bound(base), unlisted.lower_bound(base + bytes));
  });
  EXPECT_EQ(unlisted.size(), 0U);
}

}  // namespace
}  // namespace hipcheck
