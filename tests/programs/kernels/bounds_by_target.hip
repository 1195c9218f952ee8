// Built for gfx1030 and for the device's own target, on which only the second launch is too large.
#include <hip/hip_runtime.h>

#ifdef __gfx1030__
constexpr int kFirstBound = 128, kSecondBound = 512;
#else
constexpr int kFirstBound = 256, kSecondBound = 128;
#endif

__global__ void __launch_bounds__(kFirstBound) fits() {}
__global__ void __launch_bounds__(kSecondBound) too_large() {}

int main() {
  fits<<<1, 256>>>();
  too_large<<<1, 256>>>();
  hipDeviceSynchronize();
}
