
#pragma once

#include "base/spin_lock.h"

namespace hipcheck {

// Begins the run if need be. Call before checking a thread's first HIP call.
void ensure_run();

// Held while a run begins, and around fork.
extern constinit SpinLock run_start_lock;

}  // namespace hipcheck
