// Memory for hipcheck itself, kept apart from the program's heap, which a bug may corrupt.
#pragma once
#include <cstddef>
#include <cstdint>

#include "base/function_ref.h"

namespace hipcheck {

inline constexpr size_t kPageSize = 4096;

constexpr uint64_t round_up(uint64_t value, uint64_t unit) {
  return (value + unit - 1) / unit * unit;
}

// Returns zeroed pages that are never unmapped, or null. Keeps errno and bypasses the mmap hook.
void* try_map_pages(size_t bytes) noexcept;
// The same, but throws std::bad_alloc.
void* map_pages(size_t bytes);

// For memory that is filled sequentially and read at random. Does nothing for small ranges.
void prefer_huge_pages(void* pages, size_t bytes) noexcept;

// Lets the leak scan skip hipcheck's own memory.
void for_each_hipcheck_mapping(FunctionRef<void(uintptr_t base, size_t bytes)> visit);

}  // namespace hipcheck
