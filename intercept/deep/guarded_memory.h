// Allocating and freeing device memory under deep or guard_pages.
#pragma once
#include "intercept/call/call.h"
#include "validators/deep/guards.h"

namespace hipcheck {

// Makes the allocation in the runtime's stead, and answers the call. `flags` are those of
// hipExtMallocWithFlags. If it returns nothing, the call is still to be forwarded as it is.
Block allocate_guarded(Call& call, NewBlock block, unsigned flags = 0);

// Waits as hipFree does, puts the block in quarantine, and answers the call.
bool free_guarded(Call& call, Block block);

// Returns whether there was anything to give back to the runtime.
bool empty_quarantine(Origin origin);

// Before hipDeviceReset.
void drop_guarded(Call& call);

}  // namespace hipcheck
