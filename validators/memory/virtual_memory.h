// Reservations, the physical memory mapped into them, and each device's rights to it.
#pragma once
#include "validators/call/check.h"

namespace hipcheck {

// Each of these checks and records a call around `forward`.
void map_memory(Check& check, uint64_t address, uint64_t size, uint64_t physical_handle,
                FunctionRef<bool()> forward);
void unmap_memory(Check& check, uint64_t address, uint64_t size, FunctionRef<bool()> forward);
void free_reservation(Check& check, uint64_t address, uint64_t size, FunctionRef<bool()> forward);

// Each of these follows a call that succeeded.
struct Grant {
  static constexpr int kHost = -1;
  int device;
  bool read;
  bool write;
};
void grant_access(uint64_t address, uint64_t size, const Grant& grant);
void retain_physical(Check& check, uint64_t handle, uint64_t mapped_address);
void share_physical(Block physical);

bool may_access(Block mapping, int device);

// As require_handle, but a handle released while its memory is mapped still works, and only warns.
Block require_physical(Check& check, uint64_t handle);

}  // namespace hipcheck
