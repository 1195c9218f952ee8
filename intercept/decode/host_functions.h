// The runtime gets a stand-in (a trampoline) for a host node's function. It tells the ordering
// model that the node has begun, then runs the function as the program's code. It holds no per-node
// state, so it stays valid across clones, updates and late launches.
#pragma once
#include "intercept/abi/graphs.h"
#include "validators/graphs/node_work.h"

namespace hipcheck {

// Returns `function` itself if it is null or no stand-in is left.
hip::HostFunction stand_in_for(hip::HostFunction function);
// The inverse of stand_in_for. A function that is not a stand-in is returned unchanged.
hip::HostFunction function_behind(hip::HostFunction stand_in);

NodeWork work_of_host_function(const Check& check, hip::HostNodeParams given);

}  // namespace hipcheck
