// Reservations, and the physical memory that is mapped into them.
#pragma once

#include <vector>

#include "validators/context/check.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// Returns whether the runtime can map this range.
bool check_map(Check& check, uint64_t address, uint64_t size, Block reservation, Block physical);

// `run` is what mappings_in finds there.
void check_unmap(Check& check, uint64_t address, uint64_t size, const std::vector<Block>& run);

// The reservation that starts at `address`, or nothing.
Block check_reservation_release(Check& check, uint64_t address, uint64_t size);

// As require_handle, but a handle released while its memory is mapped still works, and only warns.
Block require_physical(Check& check, uint64_t handle);

}  // namespace hipcheck
