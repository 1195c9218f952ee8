#include <time.h>

#include "tests/benchmarks/kernels.h"
#include "tests/device/twin.h"

__global__ void four_pointers(const float*, const float*, float*, float*) {}

// HIP 7's wall_clock64 needs newer device libraries than those that the CPU device's builds use.
#ifdef __gfx906__
#define wall_clock64 __builtin_amdgcn_s_memrealtime
#endif

SOFTHSA_KERNEL(busy, char* buffer) {
#ifdef __HIP_DEVICE_COMPILE__
  constexpr uint64_t kTicksPerMillisecond = 100000;
  for (const uint64_t start = wall_clock64(); wall_clock64() - start < kTicksPerMillisecond;) {
  }
#else
  const timespec millisecond{.tv_sec = 0, .tv_nsec = 1000000};
  nanosleep(&millisecond, nullptr);
#endif
  *buffer = 1;
}

const void* benchmark::four_pointer_kernel() {
  return reinterpret_cast<const void*>(four_pointers);
}

void benchmark::launch_busy_kernel(void* buffer) { busy<<<1, 1>>>(static_cast<char*>(buffer)); }
