// Reporting is done by one thread at a time, on a stack of hipcheck's own: libdw and the demangler
// need far more room than a program's threads may have.
#pragma once
#include <cstdint>

#include "base/function_ref.h"

namespace hipcheck {

class DebugIndex;
class Symboliser;

enum class Symbols : bool { kNotNeeded, kNeeded };

// Runs `work` under the reporting lock, on the reporting stack. Keeps errno. If this thread is
// already reporting, as when a signal handler interrupts it, `work` is skipped.
void while_reporting(Symbols symbols, FunctionRef<void()> work);

// Call only inside while_reporting.
Symboliser& live_symboliser();

// Runs `inspect` inside while_reporting. It gets the debug information of the module that contains
// the call before `return_address`, and that call's address in the module's file.
void with_debug_info(uintptr_t return_address, FunctionRef<void(DebugIndex&, uint64_t)> inspect);

// Around fork.
void lock_reporting();
void unlock_reporting();

}  // namespace hipcheck
