#include <gtest/gtest.h>

#include <map>
#include <random>

#include "base/handle_table.h"
#include "tests/unit/kernels/made_code_objects.h"
#include "validators/code/gpu_modules.h"

namespace hipcheck {
namespace {

TEST(HandleTable, AgreesWithAMap) {
  HandleTable table;
  std::map<uint64_t, uint64_t> model;
  std::mt19937_64 random(1);
  for (int step = 0; step < 20000; ++step) {
    const uint64_t key = 16 * (1 + random() % 3000);
    ASSERT_EQ(table.find(key), model[key]);
    table.set(key, model[key] = random() % 3);
  }
  EXPECT_EQ(table.find(0), 0);
}

TEST(GpuModules, TheFirstRegistrationOfAStubWins) {
  GpuModules modules;
  modules.register_member(1, 100, "first");
  modules.register_member(2, 100, "second");
  modules.register_member(2, 200, "other");
  EXPECT_EQ(modules.find(100)->name, "first");
  EXPECT_EQ(modules.remove(2), std::vector<uint64_t>{200});
  EXPECT_EQ(modules.find(100)->module, 1);
  EXPECT_FALSE(modules.find(200));
}

TEST(GpuModules, ReadsAFatBinaryOnceAndOnlyWhenAsked) {
  const std::string image = made::elf({made::document({made::kernel("k", {})})});
  int reads = 0;
  const auto read = [&](uint64_t address) {
    EXPECT_EQ(address, 5000);
    ++reads;
    return std::make_shared<CodeObject>([&] { return std::string_view(image); });
  };
  GpuModules modules;
  modules.add_fat_binary(1, 5000);
  EXPECT_TRUE(modules.code_of(1, read)->layout_of("k"));
  EXPECT_FALSE(modules.code_of(1, read)->layout_of("absent"));
  EXPECT_EQ(modules.code_of(2, read), nullptr);
  EXPECT_EQ(reads, 1);
}

TEST(GpuModules, AManagedVariableIsHandedOutOnceItIsPlaced) {
  GpuModules modules;
  uint64_t address = 0;
  modules.register_managed({&address, 4, "count", 1});
  EXPECT_TRUE(modules.take_placed_managed().empty());
  address = 4096;
  EXPECT_EQ(modules.take_placed_managed().size(), 1);
  EXPECT_TRUE(modules.take_placed_managed().empty());
}

}  // namespace
}  // namespace hipcheck
