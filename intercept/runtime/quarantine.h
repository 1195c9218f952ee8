// Returns the memory of guarded blocks to the runtime once they leave the quarantine.
#pragma once
#include <vector>

#include "validators/deep/guarded_blocks.h"

namespace hipcheck {

void release_backings(const std::vector<Backing>& backings);

// Frees everything in the quarantine. Returns whether it held anything.
bool empty_quarantine(Origin origin);

}  // namespace hipcheck
