#include "base/process/modules.h"

#include <gtest/gtest.h>

#include <set>
#include <span>

#include "base/pages.h"

namespace hipcheck {
namespace {

TEST(LoaderRecords, CoverTheWordsThatPointPastEachModule) {
  std::set<uintptr_t> words;
  for_each_loader_record([&](AddressRange record) {
    const std::span all(reinterpret_cast<const uintptr_t*>(record.base),
                        record.size / sizeof(uintptr_t));
    for (const uintptr_t word : all) words.insert(round_up(word, kPageSize));
  });
  size_t modules = 0;
  for_each_module([&](const Module& module) {
    EXPECT_TRUE(words.contains(module.end())) << module.loader_name();
    ++modules;
  });
  EXPECT_GT(modules, 2U);
}

}  // namespace
}  // namespace hipcheck
