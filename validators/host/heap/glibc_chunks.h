// Confirms the heap shadow against glibc's chunk headers before anything is reported. The hooks
// miss calls that bypass interposition, as those from ctypes and RTLD_DEEPBIND libraries do.
#pragma once
#include <cstdint>

#include "validators/host/heap/heap_shadow.h"

namespace hipcheck {

bool has_matching_chunk(const HeapBlock& live);

// Whether `address`, in a freed block, has not been reused since.
bool is_chunk_still_free(const HeapBlock& block, uintptr_t address);

// Whether the mapping that starts at `base` could be the heap of a thread's arena.
constexpr bool is_arena_start(uintptr_t base) { return base % (uintptr_t{64} << 20) == 0; }

}  // namespace hipcheck
