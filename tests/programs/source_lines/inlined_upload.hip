#include <hip/hip_runtime_api.h>

namespace {

inline void copy_in(void* device, const char* host, size_t bytes) {
  hipMemcpy(device, host, bytes, hipMemcpyHostToDevice);
}

}  // namespace

[[gnu::noinline]] int upload(void* device, size_t bytes) {
  static const char kZeros[200] = {};
  copy_in(device, kZeros, bytes);
  return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}

int main() {
  void* device = nullptr;
  hipMalloc(&device, 100);
  const int status = upload(device, 200);
  hipFree(device);
  return status;
}
