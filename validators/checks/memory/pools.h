// Annotated pools: blocks that the program sub-allocates from HIP memory. Other memory is ignored,
// so that one allocator can annotate both its host and its device pools.
#pragma once
#include "validators/context/check.h"

namespace hipcheck {

void create_pool(uint64_t address, const char* name);
void destroy_pool(Check& check, uint64_t address);
void allocate_from_pool(Check& check, uint64_t address, uint64_t bytes);
void free_to_pool(Check& check, uint64_t address);

// The live pool block at `address`, or else the live allocation.
Block innermost_block(uint64_t address);

}  // namespace hipcheck
