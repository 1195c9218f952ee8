// The log's locks, in the order in which they are taken.
#pragma once
#include <pthread.h>

#include "report/support/spin_lock.h"

namespace hipcheck {

// Shared while walking the loader's list: glibc does not release that list's lock in a child.
extern constinit pthread_rwlock_t loader_walk_lock;
extern constinit SpinLock intern_lock;
extern constinit SpinLock usage_lock;

}  // namespace hipcheck
