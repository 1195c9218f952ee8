#pragma once
#include <cstdint>

#include "validators/code/kernel.h"
#include "validators/context/check.h"

namespace hipcheck {

void check_launch_shape(Check& check, const Kernel& kernel, const LaunchShape& shape, int device);

}  // namespace hipcheck
