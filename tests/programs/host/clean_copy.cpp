// Correct, and leaks nothing. Its copy from the stack makes hipcheck read debug information.
#include <hip/hip_runtime_api.h>

int main() {
  void* device = nullptr;
  const long value = 0;
  hipMalloc(&device, sizeof value);
  hipMemcpy(device, &value, sizeof value, hipMemcpyHostToDevice);
  hipFree(device);
}
