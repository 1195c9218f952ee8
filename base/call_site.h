#pragma once
#include <cstdint>

namespace hipcheck {

// The caller's registers at the moment it called into hipcheck.
struct CallSite {
  uintptr_t return_address;
  uintptr_t stack_pointer;  // as it will be after the return
  uintptr_t frame_pointer;
};

// Call this only from the exported function itself, or from code inlined into it.
[[gnu::always_inline]] inline CallSite this_call_site() {
  const auto* frame = static_cast<const uintptr_t*>(__builtin_frame_address(0));
  return {frame[1], reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()), frame[0]};
}

}  // namespace hipcheck
