#include "tests/device/twin.h"
#include "tests/programs/waits/waits.h"

__device__ char variable[waits::kBufferBytes];

__global__ void idle() {}
__global__ void holding() {}

namespace waits {

void launch_idle_kernel(hipStream_t stream) { idle<<<1, 1, 0, stream>>>(); }

void launch_holding_kernel(hipStream_t stream) {
#ifndef __HIP_DEVICE_COMPILE__
  [[maybe_unused]] static const bool kRegistered =
      softhsa::register_twin("holding", [](const SofthsaDispatch*) { keep_holding(); });
#endif
  holding<<<1, 1, 0, stream>>>();
}

const void* symbol() { return &variable; }

}  // namespace waits
