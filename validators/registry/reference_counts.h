// For a block that the runtime returns more than once, and that needs one release for each time.
#pragma once
#include "validators/registry/registry.h"

namespace hipcheck {

void add_reference(Block block);
// Undoes one add_reference. Returns false if none is left, so this release is the last.
bool drop_reference(Block block);

}  // namespace hipcheck
