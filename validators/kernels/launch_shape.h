#pragma once
#include <cstdint>

#include "validators/call/check.h"
#include "validators/kernels/catalog/kernel.h"

namespace hipcheck {

// Laid out as dim3.
struct Dim3 {
  uint32_t x;
  uint32_t y;
  uint32_t z;
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  uint64_t shared_bytes;
  bool grid_counts_threads = false;
};

void check_launch_shape(Check& check, const Kernel& kernel, const LaunchShape& shape, int device);

}  // namespace hipcheck
