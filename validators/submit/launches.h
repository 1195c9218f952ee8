#pragma once

#include "validators/code/launch.h"
#include "validators/context/check.h"
#include "validators/ordering/ordering.h"

namespace hipcheck {

// Checks the launch and its races, forwards it, and records the outcome. `stream` is null if the
// call's stream is bad.
void submit_launch(Check& check, const KernelCall& call, Stream* stream,
                   FunctionRef<bool()> forward);

}  // namespace hipcheck
