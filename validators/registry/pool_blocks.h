// The live sub-allocations of the program's annotated pools.
#pragma once

#include <map>
#include <mutex>

#include "validators/registry/origin.h"
#include "validators/registry/registry.h"

namespace hipcheck {

struct PoolBlocks {
  std::mutex lock;
  std::map<uint64_t, Block> live;  // by base

  Block overlapping(uint64_t base, uint64_t bytes) const {
    const auto after = live.lower_bound(base + bytes);
    if (after == live.begin()) return {};
    const Block last = std::prev(after)->second;
    return last->base + last->size > base ? last : Block();
  }
};

// Releases all blocks of the pool, and its read-only marks.
void empty_pool(RegistryThread& thread, Block pool, const Origin& origin);

}  // namespace hipcheck
