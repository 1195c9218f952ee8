// What the summary says about checks that are off, and calls that can pass unchecked.
#pragma once
#include "base/process/modules.h"

namespace hipcheck {

void record_unchecked_runtime(const Module& runtime) noexcept;

// A module whose HIP calls are bound directly to the runtime, as with RTLD_DEEPBIND.
std::optional<Module> module_that_bypasses_hipcheck();

// Once the run has begun.
void remark_on_coverage();
void remark_on_coverage_at_exit();

}  // namespace hipcheck
