// Reporting is done by one thread at a time, on a stack of hipcheck's own: libdw and the demangler
// need far more room than a program's threads may have.
#pragma once
#include <cstdint>

#include "base/function_ref.h"

namespace hipcheck {

class DebugIndex;
class Symboliser;

enum class Symbols : bool { kNotNeeded, kNeeded };

// Does nothing in a signal handler that has interrupted such work. Keeps errno.
void while_reporting(Symbols symbols, FunctionRef<void()> work);

// Only for use in such work.
Symboliser& live_symboliser();

// Runs `inspect` as such work, with the debug information of the module that holds the call before
// `return_address`, and that call's address in the module's file.
void with_debug_info(uintptr_t return_address, FunctionRef<void(DebugIndex&, uint64_t)> inspect);

// Around fork.
void lock_reporting();
void unlock_reporting();

}  // namespace hipcheck
