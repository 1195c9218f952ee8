#pragma once

#include <vector>

#include "validators/context/check.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// Records the release of `block`, if there is one, around `forward`. Returns what that returns.
bool release_around(Check& check, Block block, const char* name, FunctionRef<bool()> forward);

// The same for several, of which those that are no longer live are passed over.
bool release_all_around(Check& check, std::vector<Block> blocks, FunctionRef<bool()> forward);

// After a reset has succeeded.
void drop_device(Check& check, int device);

}  // namespace hipcheck
