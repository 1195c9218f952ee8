#include <pthread.h>

#include <atomic>
#include <thread>

#include "tests/unit/host/host_fixture.h"

namespace hipcheck {
namespace {

// Made-up device addresses. The tests keep them inverted, so that only `store` leaves a reference.
constexpr uintptr_t kHiddenFirst = ~uintptr_t{0x1234'5000'0000};
constexpr uint64_t kSize = 256;

[[gnu::noinline]] uintptr_t target(size_t index, uint64_t offset = 0) {
  volatile uintptr_t hidden = kHiddenFirst;
  return ~hidden + index * 2 * kSize + offset;
}

[[gnu::noinline]] void store(uintptr_t where, size_t index, uint64_t offset = 0) {
  *reinterpret_cast<volatile uintptr_t*>(where) = target(index, offset);
}

void link(uintptr_t where, uintptr_t to) { *reinterpret_cast<uintptr_t*>(where) = to; }

volatile uintptr_t global_root;
thread_local volatile uintptr_t thread_root;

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
  [[gnu::noinline]] static std::string search(std::span<LeakCandidate> all) {
    find_references(all, this_call_site());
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
  all[0] = {{table, kPageSize}, true};
  all[4].range.size = 1;
  all[1].range.size = 6 * kSize;
  store(table, 3);
  EXPECT_EQ(search(all), "RRLRL");
}

TEST_F(FindReferences, SearchesTheRegistersOfARunningThread) {
  std::atomic<int> stage{0};
  std::thread holder([&] {
    asm volatile("not %0; movl $1, %1; 1: pause; cmpl $2, %1; jne 1b" ::"b"(kHiddenFirst),
                 "m"(stage));
  });
  while (stage != 1) std::this_thread::yield();
  const std::string answers = search(candidates(3));
  stage = 2;
  holder.join();
  // Unknown where the system forbids tracing.
  EXPECT_TRUE(answers == "RLL" || answers == "UUU") << answers;
}

TEST_F(FindReferences, NothingIsLostInAnUnknownHeap) {
  heap_shadow.set_complete(false);
  store(address_of(&global_root), 1);
  EXPECT_EQ(search(candidates(2)), "UR");
}

}  // namespace
}  // namespace hipcheck
