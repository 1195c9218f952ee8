// What lies at an address in ordinary host memory.
#pragma once
#include <cstdint>
#include <span>
#include <string>

#include "base/call_site.h"
#include "report/log/records.h"

namespace hipcheck {

struct HostBuffer {
  enum class Kind : uint8_t {
    kUnmapped,
    kHeap,
    kFreedHeap,
    kGlobal,
    kStackVariable,
    kStack,
    kMapping,         // adjacent accessible mappings count as one
    kInaccessible,    // mapped with no access
    kRuntimeMapping,  // mapped by the HIP runtime or the layer below it, whatever its protection
  };
  Kind kind = Kind::kUnmapped;
  bool writable = false;
  uintptr_t base = 0;
  uint64_t size = 0;
  StackId allocated_at = 0;  // kept for large heap blocks only
  StackId freed_at = 0;
};

// The tightest buffer known to contain `address`, for an access of `bytes` by the call at `site`.
// If the access is valid, the result may come from a cache, with no system call. Otherwise, and
// always if `bytes` is 0, it comes from confirm_host_buffer. A heap block includes its padding, so
// `address` may lie a few bytes past its end.
HostBuffer find_host_buffer(uintptr_t address, uint64_t bytes, bool write, const CallSite& site);

// For a finding: "a 128-byte heap block", "the 64-byte global 'table'", "thread 4121's stack".
std::string describe_host_buffer(const HostBuffer& buffer, const CallSite& site);

// Arranges for check_host_release to run when the program frees the heap block or mapping at
// `address`. Cheap enough for each asynchronous copy.
void watch_host_buffer(uintptr_t address);

// Call at the exit of a thread that has used find_host_buffer.
void drop_host_buffer_cache();

// Host memory tracking never waits for a lock, so there is no matching call before fork.
void host_after_fork(bool in_child);

}  // namespace hipcheck
