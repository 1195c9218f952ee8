// Arguments that come as a pointer and a count, or that name a location.
#pragma once
#include <span>

#include "intercept/abi/memory_objects.h"
#include "intercept/call/call.h"

namespace hipcheck {

bool is_readable_list(Check& check, const void* items, uint64_t count, size_t item_bytes,
                      const char* name);

// If the list is null or shorter than `count`, reports that and returns an empty span.
template <class T>
std::span<const T> read_list(Check& check, const T* items, uint64_t count, const char* name) {
  if (count == 0 || !is_readable_list(check, items, count, sizeof(T), name)) return {};
  return {items, count};
}

// Describes a pool or a physical allocation. From HIP 7 these can be on the host, or managed.
NewBlock located_at(Call& call, BlockKind kind, const hip::MemLocation& location, int type);

// Call these after forwarding.
void explain_bad_location(Call& call, const hip::MemLocation& location);
void explain_bad_properties(Call& call, const hip::AllocationProps& properties);
void explain_bad_access(Call& call, std::span<const hip::MemAccessDesc> grants);

}  // namespace hipcheck
