#pragma once
#include "validators/graphs/branches.h"

namespace hipcheck {

// Reports conflicting touches by nodes of which neither depends on the other.
void check_branch_races(Check& check, std::span<const Step> steps,
                        std::span<const StepAccess> accesses);

}  // namespace hipcheck
