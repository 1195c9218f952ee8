#include "validators/host/leaks/references.h"

#include <pthread.h>

#include <atomic>
#include <thread>

#include "tests/unit/host/host_fixture.h"

namespace hipcheck {
namespace {

// Made-up device addresses. The tests keep them inverted, so that only `store` leaves a reference.
constexpr uintptr_t kHiddenFirst = ~uintptr_t{0x1234'5000'0000};
constexpr uint64_t kSize = 256;
constexpr uint64_t kSpacing = 4096;

[[gnu::noinline]] uintptr_t target(size_t index, uint64_t offset = 0) {
  volatile uintptr_t hidden = kHiddenFirst;
  return ~hidden + index * kSpacing + offset;
}

[[gnu::noinline]] void store(uintptr_t where, size_t index, uint64_t offset = 0) {
  *reinterpret_cast<volatile uintptr_t*>(where) = target(index, offset);
}

void link(uintptr_t where, uintptr_t to) { *reinterpret_cast<uintptr_t*>(where) = to; }

volatile uintptr_t global_root;
thread_local volatile uintptr_t thread_root;

// A device whose memory is a host array, and threads whose registers could hold anything.
struct Aids final : LeakScanSupport {
  const char* read_device(uint64_t address, uint64_t) override {
    return device ? device + (address - target(0)) : nullptr;
  }
  std::vector<AddressRange> device_variables() override { return {}; }
  bool may_hold_registers(uintptr_t, uintptr_t) override { return true; }
  const char* general_doubt() override { return nullptr; }

  const char* device = nullptr;
};

class FindReferences : public HostFixture {
 protected:
  void TearDown() override {
    global_root = 0;
    thread_root = 0;
    HostFixture::TearDown();
  }

  // In hipcheck's own memory, as in the product.
  static std::span<LeakCandidate> candidates(size_t count) {
    const std::span all(static_cast<LeakCandidate*>(map_pages(count * sizeof(LeakCandidate))),
                        count);
    for (size_t i = 0; i < count; ++i) all[i] = {{target(i), kSize}};
    return all;
  }

  // One letter for each candidate: referenced, lost or unknown.
  [[gnu::noinline]] static std::string search(std::span<LeakCandidate> all, Aids aids = {}) {
    scan_for_references(all, this_call_site(), aids);
    std::string answers;
    for (const LeakCandidate& one : all) answers += "LRU"[static_cast<int>(one.reachability)];
    return answers;
  }
};

TEST_F(FindReferences, SearchesGlobalsStackThreadLocalsAndKeys) {
  volatile uintptr_t local = 0;
  store(address_of(&global_root), 1, kSize - 1);
  store(address_of(&local), 2);
  store(address_of(&thread_root), 3);
  pthread_key_t key{};
  pthread_key_create(&key, nullptr);
  pthread_setspecific(key, reinterpret_cast<void*>(target(4)));
  EXPECT_EQ(search(candidates(6)), "LRRRRL");
  pthread_setspecific(key, nullptr);
  local = 0;
}

TEST_F(FindReferences, FollowsOnlyReachableBlocksOfTheProgram) {
  const uintptr_t first = allocate(64);
  const uintptr_t second = allocate(1 << 20);
  const uintptr_t internal = allocate(64, kInternalBlock);
  global_root = first;
  link(first, second + 500);
  link(first + 8, internal);
  link(second, first);
  store(second + 900'000, 0);
  store(internal, 1);
  EXPECT_EQ(search(candidates(2)), "RL");
}

TEST_F(FindReferences, SearchesTheProgramsMappingsButNotTheRuntimes) {
  store(map(uint64_t{16} << 30) + (uint64_t{9} << 30), 0);
  store(map(kPageSize, PageFacts::kByRuntime), 1);
  EXPECT_EQ(search(candidates(2)), "RL");
}

TEST_F(FindReferences, FollowsReadableCandidatesAndMarksAllThatOverlap) {
  const uintptr_t table = map(kPageSize, PageFacts::kByRuntime);
  const auto all = candidates(5);
  all[0] = {{table, kPageSize}, LeakCandidate::Contents::kOnHost};
  all[4].range.size = 1;
  all[1].range.size = 3 * kSpacing;
  store(table, 3);
  EXPECT_EQ(search(all), "RRLRL");
}

TEST_F(FindReferences, DoubtsOnlyWhatARunningThreadHasAllocated) {
  std::atomic<pid_t> thread{0};
  const std::jthread runner([&](const std::stop_token& stop) {
    for (thread = gettid(); !stop.stop_requested();) continue;
  });
  while (thread == 0) std::this_thread::yield();
  const auto all = candidates(2);
  all[1].allocating_thread = static_cast<uint16_t>(thread);
  EXPECT_EQ(search(all), "LU");
}

TEST_F(FindReferences, SeesThroughDisguisesButNotFarOutside) {
  const uintptr_t table = allocate(128);
  global_root = table;
  store(table, 0, uint64_t{0xab} << 56);
  store(table + 19, 1);
  store(table + 32, 2, -8);
  store(table + 48, 3, kSize);
  store(table + 64, 4, 2000);
  EXPECT_EQ(search(candidates(6)), "RRRRLL");
}

TEST_F(FindReferences, FollowsDeviceMemoryOrDoubts) {
  const uintptr_t device = map(kPageSize, PageFacts::kByRuntime);
  store(address_of(&global_root), 0);
  store(device + 16, 2);
  const auto search_with = [](const char* memory) {
    const auto all = candidates(3);
    all[0].contents = LeakCandidate::Contents::kOnDevice;
    Aids aids;
    aids.device = memory;
    return search(all, aids);
  };
  EXPECT_EQ(search_with(reinterpret_cast<const char*>(device)), "RLR");
  EXPECT_EQ(search_with(nullptr), "RUU");
}

TEST_F(FindReferences, NothingIsLostInAnUnknownHeap) {
  heap_shadow.set_complete(false);
  store(address_of(&global_root), 1);
  EXPECT_EQ(search(candidates(2)), "UR");
}

}  // namespace
}  // namespace hipcheck
