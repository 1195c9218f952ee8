// Device and managed variables as blocks of the registry.
#pragma once
#include <cstdint>
#include <string>

#include "validators/call/check.h"

namespace hipcheck {

// The block of a variable whose place the runtime has just told. Adding it again changes nothing.
Block add_variable(ThreadState& thread, const Origin& origin, NewBlock variable, uint64_t module,
                   const std::string& name);

// Those that fat binaries have registered since the last call.
void add_managed_variables();

// If a variable starts at `address`.
void release_variable(uint64_t address, FunctionRef<Origin()> origin);

// Which block a host shadow stands for on a device, once that is known.
Block find_symbol(uint64_t shadow, int device);
void remember_symbol(uint64_t shadow, int device, Block block);

void report_unknown_symbol(Check& check, uint64_t symbol);

}  // namespace hipcheck
