// What the summary says about calls that can pass unchecked.
#pragma once
#include "intercept/runtime/module.h"

namespace hipcheck {

void note_unchecked_runtime(const Module& runtime) noexcept;

// Once the run has begun.
void remark_on_coverage();

}  // namespace hipcheck
