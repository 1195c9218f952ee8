// Records releases in the registry around the forwarded call, and undoes them if it fails.
#pragma once

#include <vector>

#include "validators/context/check.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// Records the release of `block`, if there is one, around `forward`. Returns what that returns.
bool release_around(Check& check, Block block, const char* name, FunctionRef<bool()> forward);

// The same for several blocks. Those that are no longer live are skipped.
bool release_all_around(Check& check, std::vector<Block> blocks, FunctionRef<bool()> forward);

// Call after hipDeviceReset has succeeded: releases the blocks that a reset destroys.
void drop_device(Check& check, int device);

}  // namespace hipcheck
