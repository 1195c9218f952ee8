// Device and managed variables as blocks of the registry.
#pragma once
#include <cstdint>
#include <string>

#include "validators/registry/origin.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// The block of a variable whose place the runtime has just told. Adding it again changes nothing.
Block add_variable(RegistryThread& thread, const Origin& origin, NewBlock variable, uint64_t module,
                   const std::string& name);

// Those that fat binaries have registered since the last call.
void add_managed_variables(RegistryThread& thread);

// The variable that starts at `address`, or nothing.
Block variable_at(uint64_t address);

// Which block a host shadow stands for on a device, once that is known.
Block find_symbol(uint64_t shadow, int device);
void remember_symbol(uint64_t shadow, int device, Block block);

}  // namespace hipcheck
