// The hooks are not linked into unit tests, so these record real memory as the hooks would.
#pragma once
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cstdlib>
#include <vector>

#include "validators/host/heap/heap_shadow.h"
#include "validators/host/host_memory.h"
#include "validators/host/page_map.h"

namespace hipcheck {

inline uintptr_t address_of(const volatile void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer);
}

class HostFixture : public testing::Test {
 protected:
  void SetUp() override { heap_shadow.set_complete(true); }
  void TearDown() override {
    for (const uintptr_t base : blocks_) {
      if (heap_shadow.live_block_at(base)) release(base);
      while (const auto freed = heap_shadow.freed_block_holding(base, 1)) {
        heap_shadow.change_flags(*freed, 0);
      }
    }
    for (const AddressRange& range : mappings_) unmap(range);
  }

  uintptr_t allocate(size_t size, uint8_t flags = 0) {
    const uintptr_t base = address_of(std::calloc(size, 1));
    heap_shadow.add(base, size, kLiveBlock | flags);
    return blocks_.emplace_back(base);
  }
  static void release(uintptr_t base) {
    heap_shadow.mark_freed(*heap_shadow.live_block_at(base), 0);
    std::free(reinterpret_cast<void*>(base));
  }

  uintptr_t map(size_t bytes, uint64_t owner = PageFacts::kByProgram, uintptr_t at = 0) {
    const uintptr_t base =
        address_of(mmap(reinterpret_cast<void*>(at), bytes, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
    if (owner) page_map.set({base, bytes}, PageFacts(PageFacts::access(true, true) | owner));
    return mappings_.emplace_back(AddressRange{base, bytes}).base;
  }
  static void protect(AddressRange range, int protection) {
    mprotect(reinterpret_cast<void*>(range.base), range.size, protection);
    page_map.set_access(range, PageFacts::access(protection & PROT_READ, protection & PROT_WRITE));
  }
  static void unmap(AddressRange range) {
    page_map.set(range, PageFacts());
    munmap(reinterpret_cast<void*>(range.base), range.size);
  }

 private:
  std::vector<uintptr_t> blocks_ = reserved<uintptr_t>();
  std::vector<AddressRange> mappings_ = reserved<AddressRange>();

  // So that the fixture does not reuse the blocks that a test frees.
  template <class T>
  static std::vector<T> reserved() {
    std::vector<T> items;
    items.reserve(64);
    return items;
  }
};

}  // namespace hipcheck
