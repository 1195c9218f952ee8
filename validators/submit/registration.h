// Host memory that the program has registered with HIP.
#pragma once
#include "validators/context/check.h"

namespace hipcheck {

// Checks and records a registration around `forward`.
void register_host_memory(Check& check, uint64_t address, uint64_t size,
                          FunctionRef<bool()> forward);
void unregister_host_memory(Check& check, uint64_t address, FunctionRef<bool()> forward);

// The device reaches `host_address` at `device_address`.
void add_device_alias(Check& check, uint64_t host_address, uint64_t device_address);

}  // namespace hipcheck
