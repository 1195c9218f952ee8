// Device and managed variables as blocks of the registry.
#pragma once
#include <cstdint>
#include <string>

#include "validators/registry/origin.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// Registers a variable whose address the runtime has just returned. Idempotent.
Block add_variable(RegistryThread& thread, const Origin& origin, NewBlock variable, uint64_t module,
                   const std::string& name);

// Registers the managed variables that have been given an address since the last call.
void add_managed_variables(RegistryThread& thread);

// The variable that starts at `address`, or nothing.
Block variable_at(uint64_t address);

// A cache from a variable's host shadow and a device to the variable's block.
Block find_symbol(uint64_t shadow, int device);
void remember_symbol(uint64_t shadow, int device, Block block);

}  // namespace hipcheck
