// What the summary says about checks that are off, and calls that can pass unchecked.
#pragma once
#include "base/process/modules.h"

namespace hipcheck {

void record_unchecked_runtime(const Module& runtime) noexcept;

// One whose calls the loader has bound to the runtime directly, as RTLD_DEEPBIND makes it do.
std::optional<Module> module_that_bypasses_hipcheck();

// Once the run has begun.
void remark_on_coverage();
void remark_on_coverage_at_exit();

}  // namespace hipcheck
