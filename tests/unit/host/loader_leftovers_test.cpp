// Memory of glibc's that looks as if it held the program's pointers.
#include <gtest/gtest.h>

#include <thread>

#include "base/process/modules.h"
#include "validators/host/heap/glibc_chunks.h"
#include "validators/host/leaks/marker.h"

namespace hipcheck {
namespace {

Reachability after_scanning(uintptr_t block, const std::array<uintptr_t, 2>& words) {
  LeakCandidate candidate{.range = {block, 200}};
  Marker({&candidate, 1}, Marker::Pointers::kPlain)
      .scan({reinterpret_cast<uintptr_t>(words.data()), sizeof words});
  return candidate.reachability;
}

TEST(LeakSearch, TakesAModulesEndForNoPointer) {
  const Module module = *module_at(reinterpret_cast<uintptr_t>(&after_scanning));
  alignas(16) std::array<uintptr_t, 2> words{module.base, module.end()};
  EXPECT_EQ(after_scanning(module.end(), words), Reachability::kLost);
  words[0] = 0;
  EXPECT_EQ(after_scanning(module.end(), words), Reachability::kReferenced);
}

TEST(LeakSearch, FindsAnArenaAtTheEndOfAMapping) {
  std::thread([] {
    const auto block = std::make_unique<int>();
    const uintptr_t heap = reinterpret_cast<uintptr_t>(block.get()) & ~(kArenaAlignment - 1);
    EXPECT_EQ(start_of_merged_arena(heap - 4096, heap + 8192), heap);
    EXPECT_EQ(start_of_merged_arena(heap + 4096, heap + 8192), heap + 8192);
  }).join();
}

}  // namespace
}  // namespace hipcheck
