// Unwinds the calling thread with libgcc, which is slow but recovers registers.
#pragma once
#include <array>
#include <cstdint>

#include "base/call_site.h"
#include "base/function_ref.h"

namespace hipcheck {

// A frame's registers at its call to the next frame.
struct StackFrame : CallSite {
  std::array<uintptr_t, 6> callee_saved;
};

// From the frame of `site` outwards, until `go_on` returns false.
void for_each_frame(const CallSite& site, FunctionRef<bool(const StackFrame&)> go_on);

}  // namespace hipcheck
