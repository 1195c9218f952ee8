// A host node that has begun has waited for all that it follows, and can tell any thread so.
#pragma once
#include "validators/graphs/node_work.h"

namespace hipcheck {

// At a launch: the function will be called once all of `follows` is done.
void expect_host_node(const HostWork& work, const Stream& stream, const VectorClock& follows);
// That launch was refused.
void cancel_host_node(const HostWork& work);

void host_node_begins(const HostWork& work);

}  // namespace hipcheck
