#pragma once
#include "report/log/records.h"
#include "report/support/call_site.h"

namespace hipcheck {

// The interned stack of the program's frames, from `site` outwards, at most num_callers deep.
// `site` must be a frame of this thread that has not returned. Returns 0 if resources ran out.
StackId capture_stack(const CallSite& site) noexcept;

// After a library is unloaded: what any thread has cached about code addresses is void.
void forget_cached_stacks() noexcept;

}  // namespace hipcheck
