// Checks and records a kernel launch.
#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "validators/code/launch.h"
#include "validators/context/check.h"
#include "validators/ordering/access.h"
#include "validators/ordering/vector_clock.h"

namespace hipcheck {

// Fills in `launch`, and checks what cannot change later: the shape, and that arguments are given.
void decode_launch(Check& check, const KernelCall& call, int device, Launch& launch);

// Checks what the arguments point to now, and appends the accesses that they imply.
void check_launch_arguments(Check& check, const Launch& launch, int device,
                            std::vector<Access>& accesses);

// Records the launch at `epoch`, so that a later fault or redzone overrun can name the kernel.
void record_launch(Check& check, const Launch& launch, Epoch epoch);

}  // namespace hipcheck
