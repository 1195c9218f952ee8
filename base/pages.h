// hipcheck's own mappings, apart from the program's heap, which the bugs under test corrupt.
#pragma once
#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"

namespace hipcheck {

inline constexpr size_t kPageSize = 4096;

constexpr uint64_t round_up(uint64_t value, uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

// Zeroed pages that are never given back, or null. Touches neither errno nor the mmap hook.
void* try_map_pages(size_t bytes) noexcept;
// The same, but throws std::bad_alloc.
void* map_pages(size_t bytes);

// For memory that fills from one end and is then read at random. Does nothing unless it is large.
void prefer_huge_pages(void* pages, size_t bytes) noexcept;

// So that the search for references to leaked memory can skip hipcheck's own records.
void for_each_own_mapping(FunctionRef<void(uintptr_t base, size_t bytes)> visit);

}  // namespace hipcheck
