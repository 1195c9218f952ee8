// The calls that map virtual memory and give it back.
#pragma once
#include "validators/context/check.h"

namespace hipcheck {

// Each of these checks and records a call around `forward`.
void map_memory(Check& check, uint64_t address, uint64_t size, uint64_t physical_handle,
                FunctionRef<bool()> forward);
void unmap_memory(Check& check, uint64_t address, uint64_t size, FunctionRef<bool()> forward);
void free_reservation(Check& check, uint64_t address, uint64_t size, FunctionRef<bool()> forward);

void retain_physical(Check& check, uint64_t handle, uint64_t mapped_address);

}  // namespace hipcheck
