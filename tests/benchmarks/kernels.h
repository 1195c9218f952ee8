#pragma once
#include <hip/hip_runtime_api.h>

namespace benchmark {

// The host stub of a kernel that takes two pointers to read and two to write, and does nothing.
const void* four_pointer_kernel();

// Keeps the device busy for a millisecond.
void launch_busy_kernel(void* buffer);

}  // namespace benchmark
