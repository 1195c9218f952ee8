// Which physical memory is mapped where, and each device's rights to it.
#pragma once

#include <vector>

#include "validators/registry/registry.h"

namespace hipcheck {

struct Grant {
  static constexpr int kHost = -1;
  int device;
  bool read;
  bool write;
};

Block live_mapping_at(uint64_t address);
// The run of adjacent mappings from `address` on, as far as the range reaches.
std::vector<Block> mappings_in(uint64_t address, uint64_t size);
bool may_access(Block mapping, int device);
bool is_mapped(Block physical);

// Call these after the HIP call has succeeded. `physical` may be empty.
void attach_physical(Block mapping, Block physical);
void detach_physical(Block mapping);
void grant_access(uint64_t address, uint64_t size, const Grant& grant);
void mark_retained(Block physical);
void share_physical(Block physical);

}  // namespace hipcheck
