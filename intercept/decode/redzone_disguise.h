// Hides redzones from pointer queries and from other processes, so that they see only the block
// that the program asked for.
#pragma once
#include "base/address_range.h"
#include "intercept/abi/basics.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// For an address in a redzone or the quarantine, returns one that the runtime does not know, so
// that the query fails. Other addresses are returned unchanged.
hip::Address address_to_query(hip::Address address);

// Replaces the runtime's range for a guarded block with the program's. Null outputs are skipped.
template <class Size>
void correct_range(hip::Address address, hip::Address* base, Size* size) {
  const Block block = registry().find(address);
  if (!block || !block->is_live() || !block->has(kGuarded)) return;
  if (base) *base = block->base;
  if (size) *size = static_cast<Size>(block->size);
}

// Stores the redzone sizes in bytes of the hipIpcMemHandle_t that no runtime uses.
void add_redzones_to_handle(hip::Address address, void* handle);
// The range that the runtime opened for `handle`, minus the redzones that the handle records.
AddressRange without_redzones(AddressRange opened, const void* handle);

}  // namespace hipcheck
