// When a host node's function starts, the node's dependencies have finished, and the function can
// tell any thread so. The ordering model therefore treats its start as a wait by the host.
#pragma once
#include "validators/graphs/node_work.h"

namespace hipcheck {

// Call at a launch, where the host node's place on the stream is reached.
void expect_host_node(const HostWork& work, Stream& stream);
// Undoes expect_host_node after a failed launch.
void cancel_host_node(const HostWork& work);

// Returns the launch's pending callback, if it is known which launch this is.
std::optional<Epoch> host_node_begins(const HostWork& work);

}  // namespace hipcheck
