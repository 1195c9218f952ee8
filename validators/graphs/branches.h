// Happens-before among the steps of one graph, and the search for unordered accesses.
#pragma once
#include <span>
#include <vector>

#include "validators/graphs/graph_nodes.h"

namespace hipcheck {

struct StepAccess {
  Access access;
  uint32_t step;
};

using StepTest = FunctionRef<bool(const NodeWork&)>;

// For each step: whether it depends, directly or not, on a step that passes `test`.
std::vector<bool> steps_after(std::span<const Step> steps, StepTest test);
// For each step: whether it, or a step that depends on it, passes `test`.
std::vector<bool> steps_up_to(std::span<const Step> steps, StepTest test);

// Calls `found(later, earlier, shared_byte)` for each race. `accesses` must be sorted by step.
void find_branch_races(std::span<const Step> steps, std::span<const StepAccess> accesses,
                       FunctionRef<void(const StepAccess&, const StepAccess&, uint64_t)> found);

}  // namespace hipcheck
