// For what the runtime hands out again, to be released once for each time.
#pragma once
#include "validators/registry/registry.h"

namespace hipcheck {

void add_reference(Block block);
// Takes away one that add_reference added. False if there is none, so this release is the last.
bool drop_reference(Block block);

}  // namespace hipcheck
