#include <malloc.h>

#include <cstring>
#include <thread>

#include "tests/unit/host/host_fixture.h"

// Two names for overlapping bytes, and a label that names two variables at once.
asm(R"(.pushsection .data
  .type aliased_head, @object
  .size aliased_head, 8
  .type aliased_whole, @object
  .size aliased_whole, 32
  .type labelled_first, @object
  .size labelled_first, 8
  aliased_head: aliased_whole: .zero 32
  table_label: labelled_first: .zero 16
  .popsection)");
extern "C" char aliased_head[], table_label[];

namespace hipcheck {
namespace {

using Kind = HostBuffer::Kind;
using FindHostBuffer = HostFixture;

char writable_table[100];
const char kConstantTable[40] = "constant";
[[gnu::section("test_set"), gnu::used]] int set_member = 1;

[[gnu::noinline]] HostBuffer find(uintptr_t address, uint64_t bytes, bool write = false) {
  return find_host_buffer(address, bytes, write, this_call_site());
}

// The quick answer, the remembered one and the confirmed one must agree.
void expect_buffer(uintptr_t address, Kind kind, uintptr_t base, uint64_t size) {
  for (const uint64_t bytes : {uint64_t{1}, uint64_t{1}, uint64_t{0}, size + 1}) {
    const HostBuffer found = find(address, bytes);
    EXPECT_EQ(found.kind, kind) << bytes;
    EXPECT_EQ(found.base, base) << bytes;
    EXPECT_EQ(found.size, size) << bytes;
  }
}

TEST_F(FindHostBuffer, KnowsHeapBlocksToTheByte) {
  for (const size_t size : {1, 25, 1023, 1024, 70'001, 5'000'003}) {
    const uintptr_t base = allocate(size);
    expect_buffer(base + size - 1, Kind::kHeap, base, size);
    expect_buffer(base + size, Kind::kHeap, base, size);
  }
}

TEST_F(FindHostBuffer, KnowsFreedBlocksWhereverGlibcKeepsThem) {
  for (const size_t size : {40, 600, 5000, 50'000'000}) {
    allocate(size);
    const uintptr_t base = allocate(size);
    EXPECT_EQ(find(base, size).kind, Kind::kHeap);
    release(base);
    EXPECT_EQ(find(base, size).kind, Kind::kFreedHeap) << size;
  }
}

TEST_F(FindHostBuffer, ABlockThatWasReusedUnseenIsNotFreed) {
  for (const size_t size : {40, 600, 50'000, 50'000'000}) {
    allocate(size);
    void* unseen = std::malloc(size);
    heap_shadow.add(address_of(unseen), size, kFreedBlock);
    EXPECT_EQ(find(address_of(unseen), size).kind, Kind::kMapping) << size;
    std::free(unseen);
  }
}

TEST_F(FindHostBuffer, ABlockThatWasFreedUnseenSetsNoBounds) {
  void* unseen = std::calloc(4000, 1);
  heap_shadow.add(address_of(unseen), 100, kLiveBlock);
  EXPECT_EQ(find(address_of(unseen), 4000).kind, Kind::kMapping);
  std::free(unseen);
}

TEST_F(FindHostBuffer, MemoryMappedAgainIsNotFreed) {
  for (const uint64_t owner : {uint64_t{PageFacts::kByProgram}, uint64_t{0}}) {
    const uintptr_t base = allocate(50'000'000);
    release(base);
    ASSERT_EQ(map(1 << 20, owner, base - 16), base - 16);
    EXPECT_EQ(find(base, 100).kind, Kind::kMapping);
  }
}

TEST_F(FindHostBuffer, KnowsStaticGlobals) {
  const uintptr_t base = address_of(writable_table);
  expect_buffer(base + 99, Kind::kGlobal, base, 100);
  EXPECT_EQ(describe_host_buffer(find(base, 1), {}),
            "the 100-byte global 'hipcheck::(anonymous namespace)::writable_table'");
  EXPECT_TRUE(find(base, 1, true).writable);
  expect_buffer(address_of(kConstantTable), Kind::kGlobal, address_of(kConstantTable), 40);
  EXPECT_FALSE(find(address_of(kConstantTable), 1, true).writable);
}

TEST_F(FindHostBuffer, DoesNotTrustAliasesLabelsOrLinkerSets) {
  EXPECT_EQ(find(address_of(aliased_head), 0).size, 32U);
  EXPECT_EQ(find(address_of(table_label), 0).kind, Kind::kMapping);
  EXPECT_EQ(find(address_of(&set_member), 0).kind, Kind::kMapping);
}

TEST_F(FindHostBuffer, KnowsWhereAStackEnds) {
  const auto check = [] {
    const char local = 0;
    EXPECT_EQ(find(address_of(&local), 1).kind, Kind::kStack);
    const HostBuffer stack = find(address_of(&local), 64 << 20);
    EXPECT_EQ(stack.kind, Kind::kStack);
    EXPECT_LT(stack.base + stack.size - address_of(&local), 1U << 20);
  };
  check();
  std::thread(check).join();
}

TEST_F(FindHostBuffer, JoinsAdjacentMappingsThatAllowTheAccess) {
  const uintptr_t base = map(5 * kPageSize);
  EXPECT_GE(find(base, 5 * kPageSize, true).size, 5 * kPageSize);
  protect({base, kPageSize}, PROT_NONE);
  protect({base + 2 * kPageSize, kPageSize}, PROT_READ);
  protect({base + 4 * kPageSize, kPageSize}, PROT_NONE);
  EXPECT_EQ(find(base, 1).kind, Kind::kInaccessible);
  EXPECT_EQ(find(base + kPageSize, 4 * kPageSize).size, 3 * kPageSize);
  EXPECT_EQ(find(base + kPageSize, 2 * kPageSize, true).size, kPageSize);
  EXPECT_FALSE(find(base + 2 * kPageSize, 1, true).writable);
  unmap({base + 3 * kPageSize, kPageSize});
  EXPECT_EQ(find(base + 3 * kPageSize, 1).kind, Kind::kUnmapped);
}

TEST_F(FindHostBuffer, TellsTheRuntimesMappingsApart) {
  const uintptr_t base = map(kPageSize, PageFacts::kByRuntime);
  EXPECT_EQ(find(base, 1).kind, Kind::kRuntimeMapping);
  protect({base, kPageSize}, PROT_NONE);
  EXPECT_EQ(find(base, 1).kind, Kind::kRuntimeMapping);
}

TEST_F(FindHostBuffer, WildAddressesAndHipchecksOwnAreUnmapped) {
  for (const uintptr_t address :
       {uintptr_t{8}, 0xcdcdcdcdcdcdcdcd, UINTPTR_MAX, address_of(map_pages(kPageSize))}) {
    EXPECT_EQ(find(address, 16).kind, Kind::kUnmapped) << address;
  }
}

}  // namespace
}  // namespace hipcheck
