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
inline constexpr uintptr_t kArenaAlignment = uintptr_t{64} << 20;
constexpr bool is_arena_start(uintptr_t base) { return base % kArenaAlignment == 0; }

// The kernel merges such a heap with a mapping just before it. Returns where the heap begins in the
// mapping from `begin` to `end`, or else `end`.
uintptr_t start_of_merged_arena(uintptr_t begin, uintptr_t end);

}  // namespace hipcheck
