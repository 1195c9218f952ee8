// Makes guarded memory look to queries, and to other processes, like the block that the program
// asked for.
#pragma once
#include "base/address_range.h"
#include "intercept/abi/basics.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// The address to ask the runtime about: one that it does not know, for a redzone or the quarantine.
hip::Address address_to_query(hip::Address address);

// Corrects what the runtime has answered about the range that holds `address`. Either may be null.
template <class Size>
void correct_range(hip::Address address, hip::Address* base, Size* size) {
  const Block block = registry().find(address);
  if (!block || !block->is_live() || !block->has(kGuarded)) return;
  if (base) *base = block->base;
  if (size) *size = static_cast<Size>(block->size);
}

// In the bytes of a hipIpcMemHandle_t that no runtime uses.
void add_redzones_to_handle(hip::Address address, void* handle);
// The program's part of what the runtime has opened for that handle.
AddressRange without_redzones(AddressRange opened, const void* handle);

}  // namespace hipcheck
