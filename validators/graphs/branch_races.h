#pragma once
#include "validators/graphs/branches.h"

namespace hipcheck {

// Reports conflicting accesses by nodes that no dependency path orders.
void check_branch_races(Check& check, std::span<const Step> steps,
                        std::span<const StepAccess> accesses);

}  // namespace hipcheck
