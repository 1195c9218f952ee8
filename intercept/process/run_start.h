
#pragma once

#include "base/spin_lock.h"

namespace hipcheck {

// Before a thread's first HIP call is checked.
void ensure_run();

// Held while a run begins, and around fork.
extern constinit SpinLock run_start_lock;

}  // namespace hipcheck
