// Checking a launch.
#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "validators/code/launch.h"
#include "validators/context/check.h"
#include "validators/ordering/access.h"
#include "validators/ordering/vector_clock.h"

namespace hipcheck {

// Checks what cannot change later: the shape, and that the arguments are there.
void decode_launch(Check& check, const KernelCall& call, int device, Launch& launch);

// Checks what the arguments point to now, and appends the bytes that they are known to touch.
void check_launch_arguments(Check& check, const Launch& launch, int device,
                            std::vector<Access>& accesses);

// Remembers that the kernel runs as the work `epoch`, to name it if it faults or overruns.
void record_launch(Check& check, const Launch& launch, Epoch epoch);

}  // namespace hipcheck
