// The registry, with made-up addresses, held against an ordered map.
#include "validators/registry/registry.h"

#include <gtest/gtest.h>

#include <map>
#include <random>
#include <thread>

#include "validators/context/check.h"

namespace hipcheck {
namespace {

Block allocate(uint64_t base, uint64_t size) {
  return registry().add(thread_state(), {}, {BlockKind::kDevice, base, size});
}

void release(Block block) { registry().release(thread_state(), block, {}); }

Block live_at(uint64_t address) {
  const Block block = registry().find(address);
  return block && block->is_live() ? block : Block();
}

// Blocks from one byte to `largest`, at any alignment.
void churn(uint64_t arena, uint64_t room, uint64_t largest, unsigned seed) {
  std::mt19937_64 random(seed);
  std::map<uint64_t, Block> model;
  const auto expected_at = [&](uint64_t address) {
    const auto after = model.upper_bound(address);
    const Block before = after == model.begin() ? Block() : std::prev(after)->second;
    return before && before->contains(address) ? before : Block();
  };
  for (int step = 0; step < 40000; ++step) {
    const uint64_t base = arena + random() % room;
    const uint64_t size = 1 + random() % (1 + (largest >> random() % 12));
    const auto next = model.lower_bound(base);
    if (!expected_at(base) && (next == model.end() || next->first >= base + size)) {
      ASSERT_FALSE(registry().find_live_in(base, size));
      model[base] = allocate(base, size);
    } else if (next != model.end()) {
      const Block block = next->second;
      ASSERT_TRUE(registry().find_live_in(base, block->base - base + 1));
      release(block);
      model.erase(next);
      ASSERT_EQ(registry().find(block->base + block->size - 1), block);
    }
    for (const uint64_t address : {base - 1, base, base + size - 1, base + size}) {
      if (address - arena >= room) continue;
      ASSERT_EQ(live_at(address).id(), expected_at(address).id()) << "step " << step;
    }
  }
  for (const auto& [base, block] : model) {
    ASSERT_EQ(live_at(base + block->size / 2), block);
    release(block);
  }
}

TEST(Registry, FindsTinyBlocksSideBySide) { churn(0x1000'0000, 1 << 14, 64, 1); }
TEST(Registry, FindsSmallBlocks) { churn(0x2000'0000, 1 << 22, 1 << 14, 2); }
TEST(Registry, FindsBlocksAcrossGigabytes) { churn(0x10'0000'0000, 1ULL << 33, 1 << 26, 3); }

TEST(Registry, ThreadsShareSlots) {
  constexpr uint64_t kRoom = 40'000;
  std::vector<std::jthread> threads;
  threads.reserve(4);
  for (unsigned i = 0; i < 4; ++i)
    threads.emplace_back(churn, 0x3000'0000 + i * kRoom, kRoom - 99, 64, i);
}

TEST(Registry, KeepsAFreedNeighbourWhenItsSlotIsShared) {
  const Block freed = allocate(0x4000'0000, 256);
  release(freed);
  const Block live = allocate(0x4000'0100, 256);
  EXPECT_EQ(registry().find(0x4000'00ff), freed);
  EXPECT_EQ(registry().find(0x4000'0100), live);
  EXPECT_FALSE(registry().find(0x4000'0200));
  EXPECT_EQ(registry().find_just_before(0x4000'0200), live);
}

TEST(Registry, ForgetsAFreedBlockThatHasANewOwner) {
  const Block live = allocate(0x5000'0000, 100);
  release(allocate(0x5000'1000, 100));
  registry().forget_freed(0x5000'0000, 1 << 20);
  EXPECT_EQ(registry().find(0x5000'0000), live);
  EXPECT_FALSE(registry().find(0x5000'1000));
}

TEST(Registry, ABlockWhoseAddressesAreReissuedIsNoLongerLive) {
  const Block unseen_free = allocate(0x6000'0000, 4096);
  const Block successor = allocate(0x6000'0800, 4096);
  EXPECT_FALSE(unseen_free->is_live());
  EXPECT_EQ(registry().find(0x6000'0800), successor);
}

TEST(Registry, ReusesRecordsOnceTheHistoryIsFull) {
  const Block first = allocate(0x7000'0000, 16);
  const BlockRef remembered(first);
  release(first);
  const auto cycle = [] {
    for (size_t i = 0; i < 2 * RegistryThread::kFreedBlocksKept; ++i)
      release(allocate(0x7100'0000, 16));
  };
  cycle();
  EXPECT_FALSE(registry().find(0x7000'0000));
  EXPECT_FALSE(remembered.get());
  const uint64_t capacity = block_table.capacity();
  for (int i = 0; i < 20; ++i) cycle();
  EXPECT_EQ(block_table.capacity(), capacity);
}

TEST(Registry, ABlockLosesItsParentWhenThatRecordIsReused) {
  const Block parent = allocate(0x7200'0000, 16);
  const Block child = registry().add(
      thread_state(), {},
      {.kind = BlockKind::kDeviceAlias, .base = 0x7300'0000, .size = 16, .parent = parent.id()});
  EXPECT_EQ(parent_of(child), parent);
  release(parent);
  for (size_t i = 0; i < 4 * RegistryThread::kFreedBlocksKept; ++i)
    release(allocate(0x7400'0000, 16));
  EXPECT_FALSE(parent_of(child));
}

}  // namespace
}  // namespace hipcheck
