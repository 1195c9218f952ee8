#pragma once
#include "base/call_site.h"
#include "report/log/log.h"
#include "report/log/records.h"

namespace hipcheck {

// Loads libunwind, if need be; until then a stack is its innermost frame alone. It calls dlopen, so
// it is not for malloc hooks. Returns null, or why it failed.
const char* load_unwinder() noexcept;

// The interned stack of the program's frames, from `site` outwards, at most num_callers deep.
// `site` must be a frame of this thread that has not returned. Returns 0 if resources ran out, or
// in a signal handler that interrupted a capture. Leaves errno alone.
StackId capture_stack(const CallSite& site, StackUse use = StackUse::kHipCall) noexcept;

// What any thread has cached about code addresses is void.
void forget_cached_stacks() noexcept;

// Held around dlclose. If a library goes, the caches and the log learn of it before any thread
// captures a stack in code that took its place.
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
