#include <time.h>

#include "tests/benchmarks/kernels.h"
#include "tests/device/twin.h"

__global__ void four_pointers(const float*, const float*, float*, float*) {}

SOFTHSA_KERNEL(busy, char* buffer) {
#ifdef __HIP_DEVICE_COMPILE__
  constexpr long kTicksPerMillisecond = 100000;
  for (const long start = __builtin_amdgcn_s_memrealtime(); __builtin_amdgcn_s_memrealtime() - start < kTicksPerMillisecond;) {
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
