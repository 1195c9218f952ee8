// Checks for virtual memory management: reservations, and physical memory mapped into them.
#pragma once

#include <vector>

#include "validators/context/check.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// Returns whether the runtime can map this range.
bool check_map(Check& check, uint64_t address, uint64_t size, Block reservation, Block physical);

// `run` is the result of mappings_in(address, size).
void check_unmap(Check& check, uint64_t address, uint64_t size, const std::vector<Block>& run);

// The reservation that starts at `address`, or nothing.
Block check_reservation_release(Check& check, uint64_t address, uint64_t size);

// Like require_handle, but only warns of a released handle whose memory is still mapped, since that
// still works.
Block require_physical(Check& check, uint64_t handle);

}  // namespace hipcheck
