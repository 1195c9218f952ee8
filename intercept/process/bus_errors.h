// The log file can be truncated while it is mapped, and the next store then raises SIGBUS.
// hipcheck's handler absorbs those faults. The program still sets and sees its own SIGBUS action,
// which gets every other SIGBUS.
#pragma once

namespace hipcheck {

// Installs the handler. Call before mapping a log.
void claim_bus_errors();

// Restores the program's action, since a forked child has no log yet.
void release_bus_errors_in_child();

}  // namespace hipcheck
