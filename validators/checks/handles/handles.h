// The lifetime of whatever HIP hands out as a handle.
#pragma once
#include "validators/context/check.h"

namespace hipcheck {

Block judge_handle(Check& check, BlockKind kind, uint64_t handle, const char* name);

// The live object, or nothing. A handle that is certainly bad is reported. One that hipcheck never
// saw created is left in check.unseen_handle, for the runtime to judge.
inline Block require_handle(Check& check, BlockKind kind, uint64_t handle, const char* name) {
  const Block block = registry().find_handle(handle);
  return block && block->kind == kind && block->is_live() ? block
                                                          : judge_handle(check, kind, handle, name);
}

// The same for a call that destroys the object.
Block check_destruction(Check& check, BlockKind kind, uint64_t handle, const char* name);

// For a block that is no longer live.
void report_second_release(Check& check, const BlockRecord& block, const char* name);

// After the call has failed.
void report_unseen_handle(Check& check);

}  // namespace hipcheck
