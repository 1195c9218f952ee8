// Lifetime checks for HIP's handles: streams, events, arrays, pools and so on.
#pragma once
#include "validators/context/check.h"

namespace hipcheck {

Block judge_handle(Check& check, BlockKind kind, uint64_t handle, const char* name);

// Returns the live object, or nothing. Reports a handle that is certainly bad. A handle that
// hipcheck never saw created goes in check.unseen_handle, and is reported only if the call fails.
inline Block require_handle(Check& check, BlockKind kind, uint64_t handle, const char* name) {
  const Block block = registry().find_handle(handle);
  return block && block->kind == kind && block->is_live() ? block
                                                          : judge_handle(check, kind, handle, name);
}

// Like require_handle, for a call that destroys the object.
Block check_destruction(Check& check, BlockKind kind, uint64_t handle, const char* name);

// Reports a double free of `block`, or a free after a device reset.
void report_second_release(Check& check, const BlockRecord& block, const char* name);

// Call after the HIP call has failed: reports check.unseen_handle, if it is set.
void report_unseen_handle(Check& check);

}  // namespace hipcheck
