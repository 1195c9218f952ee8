// Correct copies from stack slots that an optimiser shares, and one overrun.
#include <hip/hip_runtime_api.h>

#include <array>

namespace {

void* device;
volatile size_t small_bytes = 4;
volatile size_t large_bytes = 256;

[[gnu::always_inline]] inline void upload(const void* host, size_t bytes) {
  hipMemcpy(device, host, bytes, hipMemcpyHostToDevice);
}

[[gnu::noinline]] void blocks_with_one_call(bool large) {
  if (large) {
    char wide[256];
    hipMemcpy(wide, device, large_bytes, hipMemcpyDeviceToHost);
  } else {
    char narrow[4];
    hipMemcpy(narrow, device, small_bytes, hipMemcpyDeviceToHost);
  }
}

[[gnu::noinline]] void temporary_before_a_variable() {
  int later;
  upload(std::array<char, 256>{}.data(), large_bytes);
  hipMemcpy(&later, device, small_bytes, hipMemcpyDeviceToHost);
}

[[gnu::noinline]] void arguments_on_the_stack() {
  char image[256] = {};
  int below = 0;
  int above = 0;
  upload(&below, small_bytes);
  hipMemcpy2D(device, 64, image, 64, 64, 4, hipMemcpyHostToDevice);
  upload(&above, small_bytes);
}

[[gnu::noinline]] void realigned_and_variable(size_t bytes) {
  alignas(128) char aligned[256] = {};
  upload(aligned, large_bytes);
  upload(__builtin_memset(__builtin_alloca(bytes), 0, bytes), bytes);
}

[[gnu::noinline]] void overrun() {
  int flag = 0;
  upload(&flag, large_bytes);
  upload(&flag, small_bytes);
}

}  // namespace

int main() {
  hipMalloc(&device, 256);
  blocks_with_one_call(small_bytes != 4);
  blocks_with_one_call(small_bytes == 4);
  temporary_before_a_variable();
  arguments_on_the_stack();
  realigned_and_variable(large_bytes);
  overrun();
  hipFree(device);
}
