// Which steps of one graph follow which, and the accesses that nothing orders.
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

// By step: whether it depends, however indirectly, on one that passes the test.
std::vector<bool> steps_after(std::span<const Step> steps, StepTest test);
// By step: whether it passes the test, or one that depends on it does.
std::vector<bool> steps_up_to(std::span<const Step> steps, StepTest test);

// Calls `found` with the later touch, an earlier one that it races with, and a byte that they
// share. The touches are in the order of their steps.
void find_branch_races(std::span<const Step> steps, std::span<const StepAccess> accesses,
                       FunctionRef<void(const StepAccess&, const StepAccess&, uint64_t)> found);

}  // namespace hipcheck
