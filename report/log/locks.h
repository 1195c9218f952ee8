// The log's locks, in the order in which they are taken.
#pragma once

#include "base/spin_lock.h"

namespace hipcheck {

extern constinit SpinLock intern_lock;
extern constinit SpinLock usage_lock;

}  // namespace hipcheck
