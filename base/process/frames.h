// The calling thread's frames with their registers, from libgcc's unwinder. Slow.
#pragma once
#include <array>
#include <cstdint>

#include "base/call_site.h"
#include "base/function_ref.h"

namespace hipcheck {

// A function's state at the call that it is making.
struct StackFrame : CallSite {
  std::array<uintptr_t, 6> callee_saved;
};

// From the frame of `site` outwards, until `go_on` returns false.
void for_each_frame(const CallSite& site, FunctionRef<bool(const StackFrame&)> go_on);

}  // namespace hipcheck
