// What the summary says about checks that are off, and calls that can pass unchecked.
#pragma once
#include "intercept/runtime/module.h"

namespace hipcheck {

void note_unchecked_runtime(const Module& runtime) noexcept;

// Once the run has begun.
void remark_on_coverage();
void remark_on_coverage_at_exit();

}  // namespace hipcheck
