// Allocating and freeing device memory under deep or guard_pages.
#pragma once
#include "intercept/call/call.h"

namespace hipcheck {

// Allocates guarded memory and completes the call. `flags` are those of hipExtMallocWithFlags. If
// it returns nothing, the caller must forward the original call.
Block allocate_guarded(Call& call, NewBlock block, unsigned flags = 0);

// Waits as hipFree does, quarantines the block, and completes the call.
bool free_guarded(Call& call, Block block);

// Call before hipDeviceReset: checks and releases the device's guarded blocks.
void drop_guarded(Call& call);

}  // namespace hipcheck
