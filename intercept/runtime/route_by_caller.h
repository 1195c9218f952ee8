// Which runtime a call is meant for, when none is in the global scope: each plugin may link its
// own.
#pragma once
#include "base/process/modules.h"

namespace hipcheck {

// Whether hipcheck checks this runtime, which the program has just reached. If not, the summary
// will say so.
bool is_checked(const Module& runtime) noexcept;

// After dlclose.
void forget_callers() noexcept;

}  // namespace hipcheck
