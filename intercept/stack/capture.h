#pragma once
#include "base/call_site.h"
#include "report/log/log.h"
#include "report/log/records.h"

namespace hipcheck {

// Loads libunwind if need be; until then, stacks have one frame. It calls dlopen, so do not call it
// from a malloc hook. Returns null, or why it failed.
const char* load_unwinder() noexcept;

// The interned stack of the program's frames, from `site` outwards, at most num_callers deep.
// `site` must be a frame of this thread that has not returned. Returns 0 if resources ran out, or
// in a signal handler that interrupted a capture. Leaves errno alone.
StackId capture_stack(const CallSite& site, StackUse use = StackUse::kHipCall) noexcept;

// Invalidates every thread's cached stacks and frame rules.
void forget_cached_stacks() noexcept;

// A scope around dlclose. If a library is unloaded, the caches and the log are invalidated before
// any thread captures a stack in code loaded at the same address.
class UnloadWatch {
 public:
  UnloadWatch();
  UnloadWatch(const UnloadWatch&) = delete;
  UnloadWatch& operator=(const UnloadWatch&) = delete;
  ~UnloadWatch();
};

// Around fork, outside the locks of the log and of the private heap.
void stacks_before_fork();
void stacks_after_fork(bool in_child);

}  // namespace hipcheck
