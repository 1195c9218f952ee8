// Returns the memory of guarded blocks to the runtime once they leave the quarantine.
#pragma once
#include <vector>

#include "validators/deep/guarded_blocks.h"

namespace hipcheck {

void release_backings(const std::vector<Backing>& backings);

// Returns whether the quarantine held anything.
bool empty_quarantine(Origin origin);

}  // namespace hipcheck
