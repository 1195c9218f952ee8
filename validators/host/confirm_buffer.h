#pragma once
#include <cstdint>

#include "validators/host/heap/heap_shadow.h"
#include "validators/host/host_memory.h"

namespace hipcheck {

inline HostBuffer as_buffer(const HeapBlock& block) {
  const auto kind =
      block.flags & kLiveBlock ? HostBuffer::Kind::kHeap : HostBuffer::Kind::kFreedHeap;
  return {kind, true, block.base, block.size, block.allocated_at(), block.freed_at()};
}

// The slow path of find_host_buffer. It consults the kernel, the loader and glibc's chunk headers,
// and updates the page map and the heap shadow, so that a valid access is fast next time.
HostBuffer confirm_host_buffer(uintptr_t address, uint64_t bytes, bool write);

}  // namespace hipcheck
