// The runtime is given a stand-in for a host node's function, which tells the ordering model that
// the node has begun and runs the function as the program's code. A stand-in holds no state for
// any one node, so it is right in every clone, update and late launch.
#pragma once
#include "intercept/abi/graphs.h"
#include "validators/graphs/node_work.h"

namespace hipcheck {

// Null stays null.
hip::HostFunction stand_in_for(hip::HostFunction function);
// Any other function stays as it is.
hip::HostFunction function_behind(hip::HostFunction stand_in);

NodeWork work_of_host_function(const Check& check, hip::HostNodeParams given);

}  // namespace hipcheck
