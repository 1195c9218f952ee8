// A log's file can be truncated while it is mapped, and the next store to it then raises SIGBUS.
// hipcheck's handler takes those faults. The program goes on setting and seeing its own action for
// the signal, and that action gets all the others.
#pragma once

namespace hipcheck {

// Before a log is mapped.
void claim_bus_errors();

// A forked child has no log yet.
void release_bus_errors_in_child();

}  // namespace hipcheck
