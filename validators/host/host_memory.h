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

// The tightest buffer known to hold `address`, for an access of `bytes` from there by the call at
// `site`. An answer by which the access is fine may come from a cache and makes no system call.
// Any other answer has just been confirmed. With `bytes` 0 the answer is always confirmed.
// A heap block also answers for its padding, so `address` may lie a few bytes past its end.
HostBuffer find_host_buffer(uintptr_t address, uint64_t bytes, bool write, const CallSite& site);

// For a finding: "a 128-byte heap block", "the 64-byte global 'table'", "thread 4121's stack".
std::string describe_host_buffer(const HostBuffer& buffer, const CallSite& site);

// Has the heap block or mapping that holds `address` passed to check_host_release when the
// program gives it back. Cheap enough for each asynchronous copy.
void watch_host_buffer(uintptr_t address);

// When a thread that has called find_host_buffer ends.
void drop_host_buffer_cache();

// The host side has no lock, so it needs nothing before a fork.
void host_after_fork(bool in_child);

}  // namespace hipcheck
