// Where a function's variables lie in its frame, from its debug information.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "base/address_range.h"
#include "base/call_site.h"

namespace hipcheck {

struct FrameVariable : AddressRange {
  static constexpr uint64_t kUnknownSize = uint64_t{1} << 40;
  std::string name;
  bool fixed;     // the variable's own slot, not just a copy of its value
  bool in_scope;  // at the call
};

struct FrameLayout {
  std::vector<FrameVariable> variables;  // of all the function's blocks and inlined calls
  // Whether a variable's slot may be reused for a temporary, which has no debug entry.
  bool shares_with_temporaries = true;
};

// `frame_end` is the frame's CFA. `call_returns` is true only if `call` is known to return.
FrameLayout read_frame_layout(const CallSite& call, uintptr_t frame_end, bool call_returns);

}  // namespace hipcheck
