// Executable graphs. Each has its own copy of the nodes, so it outlives its source graph.
#pragma once
#include "validators/graphs/node_work.h"

namespace hipcheck {

// Call these after the HIP call has succeeded. `node` belongs to the source graph.
void add_executable(Check& check, uint64_t handle, uint64_t graph);
void update_executable(Check& check, Block executable, uint64_t graph);
void set_executable_node(Check& check, Block executable, uint64_t node, NodeWork work);
void enable_node(Block executable, uint64_t node, bool enabled);
void forget_executable(Block executable);

// Checks the launch and its races, forwards it, and records the outcome.
void launch_executable(Check& check, Block executable, Stream& stream, FunctionRef<bool()> forward);

}  // namespace hipcheck
