// Allocating and freeing device memory under deep or guard_pages.
#pragma once
#include "intercept/call/call.h"

namespace hipcheck {

// Makes the allocation in the runtime's stead, and answers the call. `flags` are those of
// hipExtMallocWithFlags. If it returns nothing, the call is still to be forwarded as it is.
Block allocate_guarded(Call& call, NewBlock block, unsigned flags = 0);

// Waits as hipFree does, puts the block in quarantine, and answers the call.
bool free_guarded(Call& call, Block block);

// Before hipDeviceReset.
void drop_guarded(Call& call);

}  // namespace hipcheck
