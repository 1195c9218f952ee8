// Routes each call to the runtime that its caller links. Needed when no runtime is in the global
// scope, since each plugin may link its own.
#pragma once
#include "base/process/modules.h"

namespace hipcheck {

// Whether hipcheck checks this runtime, which the program has just reached. If not, the summary
// will say so.
bool is_checked(const Module& runtime) noexcept;

// Call after dlclose.
void forget_callers() noexcept;

}  // namespace hipcheck
