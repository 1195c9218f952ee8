#include <gtest/gtest.h>

#include <map>
#include <memory>
#include <random>
#include <thread>

#include "validators/host/heap/heap_shadow.h"
#include "validators/host/page_map.h"

namespace hipcheck {
namespace {

constexpr uintptr_t kStart = 0x5555'00ff'0000;

// Made-up blocks of every size, placed as closely as glibc would, against an ordered map.
TEST(HeapShadow, AgreesWithAMapOfBlocks) {
  const auto shadow = std::make_unique<HeapShadow>();
  shadow->set_complete(true);
  std::mt19937_64 random(1);
  std::map<uintptr_t, uint64_t> live;
  const auto any_size = [&] {
    return random() % (uint64_t{2} << random() % (random() % 8 ? 12 : 36));
  };
  const auto fill = [&](uintptr_t begin, uintptr_t end, int most) {
    for (uint64_t size = any_size(); most-- > 0 && begin + chunk_bytes(size) <= end;
         size = any_size()) {
      shadow->add(begin, size, kLiveBlock);
      live[begin] = size;
      begin += chunk_bytes(size);
    }
  };
  fill(kStart, kAddressLimit, 2000);
  for (int step = 0; step < 20'000; ++step) {
    const auto [base, size] = *std::next(live.begin(), static_cast<long>(random() % live.size()));
    for (const uintptr_t address : {base, base + size / 2, base + size - 1}) {
      if (size == 0) continue;
      const auto found = shadow->live_block_holding(address);
      ASSERT_TRUE(found && found->base == base && found->size == size) << base << " " << size;
      ASSERT_EQ(shadow->largest_live_block_holding(address)->base, base);
    }
    ASSERT_FALSE(shadow->live_block_at(base + 16));
    if (step % 8 != 0) continue;
    if (!shadow->try_mark_freed(base)) shadow->mark_freed(*shadow->live_block_at(base), 0);
    live.erase(base);
    ASSERT_FALSE(shadow->live_block_holding(base + size / 2));
    if (size != 0) {
      ASSERT_EQ(shadow->freed_block_holding(base, size)->size, size);
    }
    fill(base, base + chunk_bytes(size), 4);
  }
}

TEST(HeapShadow, AWatchedBlockLeavesTheQuickPath) {
  const auto shadow = std::make_unique<HeapShadow>();
  shadow->set_complete(true);
  shadow->add(kStart, 100, kLiveBlock | kWatchedBlock);
  EXPECT_FALSE(shadow->try_mark_freed(kStart));
  EXPECT_TRUE(shadow->live_block_at(kStart));
}

TEST(HeapShadow, AGrownBlockLeavesNoOldRecord) {
  const auto shadow = std::make_unique<HeapShadow>();
  shadow->set_complete(true);
  shadow->add(kStart, 1020, kLiveBlock);
  shadow->grow(*shadow->live_block_at(kStart), 1032);
  EXPECT_EQ(shadow->live_block_holding(kStart + 4)->size, 1032U);
}

// Each thread has its own page in nodes that all of them keep emptying.
TEST(PageMap, LosesNoUpdateWhileNodesAreRecycled) {
  const auto pages = std::make_unique<PageMap>();
  std::atomic<int> lost{0};
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (uintptr_t own = 1; own <= 4; ++own) {
    threads.emplace_back([&, own] {
      for (uintptr_t round = 0; round < 20'000; ++round) {
        const AddressRange page{(round % 3 << 40) + own * kPageSize, kPageSize};
        pages->set(page, PageFacts(PageFacts::kByProgram, own));
        lost += pages->at(page.base).facts.detail() != own;
        pages->set(page, PageFacts());
        lost += pages->at(page.base).facts.bits() != 0;
      }
    });
  }
  threads.clear();
  EXPECT_EQ(lost, 0);
}

TEST(PageMap, AgreesWithAListOfUpdates) {
  const auto pages = std::make_unique<PageMap>();
  std::mt19937_64 random(2);
  struct Update {
    AddressRange range;
    uint64_t keep;
    uint64_t add;
  };
  std::vector<Update> updates;
  const auto any_length = [&] { return random() % (uint64_t{1} << random() % 30) * kPageSize; };
  for (int step = 0; step < 300; ++step) {
    const AddressRange range{kStart + any_length(), any_length()};
    const uint64_t access = PageFacts::access(random() % 2, random() % 2);
    if (random() % 2) {
      pages->set(range, PageFacts(access, step));
      updates.push_back({range, 0, PageFacts(access, step).bits()});
    } else {
      pages->set_access(range, access);
      updates.push_back({range, ~PageFacts::kAccess, access});
    }
    const AddressRange earlier = updates[random() % updates.size()].range;
    for (const uintptr_t address :
         {earlier.base - 1, earlier.base, earlier.end() - 1, earlier.end()}) {
      uint64_t expected = 0;
      for (const Update& update : updates) {
        if (update.range.contains(address)) expected = (expected & update.keep) | update.add;
      }
      ASSERT_EQ(pages->at(address).facts.bits(), expected);
    }
  }
}

}  // namespace
}  // namespace hipcheck
