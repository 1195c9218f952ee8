// Arguments that come as a pointer and a count, or that name a location.
#pragma once
#include <span>

#include "intercept/abi/memory_objects.h"
#include "intercept/call/call.h"

namespace hipcheck {

bool is_readable_list(Check& check, const void* items, uint64_t count, size_t item_bytes,
                      const char* name);

// Empty if the list is null or shorter than `count`, which is reported.
template <class T>
std::span<const T> read_list(Check& check, const T* items, uint64_t count, const char* name) {
  if (count == 0 || !is_readable_list(check, items, count, sizeof(T), name)) return {};
  return {items, count};
}

// The record of a pool or of physical memory. From HIP 7 these can lie on the host, or be managed.
NewBlock located_at(Call& call, BlockKind kind, const hip::MemLocation& location, int type);

// After the call.
void explain_bad_location(Call& call, const hip::MemLocation& location);
void explain_bad_properties(Call& call, const hip::AllocationProps& properties);
void explain_bad_access(Call& call, std::span<const hip::MemAccessDesc> grants);

}  // namespace hipcheck
