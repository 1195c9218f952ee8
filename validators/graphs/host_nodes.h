// When a host node's function starts, the node's dependencies have finished, and the function can
// tell any thread so. The ordering model therefore treats its start as a wait by the host.
#pragma once
#include "validators/graphs/node_work.h"

namespace hipcheck {

// Call at a launch. `follows` is the vector clock of the work that happens before the function.
void expect_host_node(const HostWork& work, const Stream& stream, const VectorClock& follows);
// Undoes expect_host_node after a failed launch.
void cancel_host_node(const HostWork& work);

void host_node_begins(const HostWork& work);

}  // namespace hipcheck
