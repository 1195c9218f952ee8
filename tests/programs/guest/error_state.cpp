// Prints all that a program can see of right and wrong calls, to compare with and without hipcheck.
#include <hip/hip_runtime_api.h>

#include <cerrno>
#include <cstdio>

static void show(const char* call, hipError_t status) {
  const hipError_t peeked = hipPeekAtLastError();
  const hipError_t taken = hipGetLastError();
  std::printf("%s: %d, last error %d %d %d\n", call, status, peeked, taken, hipGetLastError());
}
#define SHOW(call) show(#call, call)

int main() {
  char host[200] = "data";
  char* device = nullptr;
  SHOW(hipMalloc(&device, 100));
  SHOW(hipMemcpy(device, host, 100, hipMemcpyHostToDevice));
  SHOW(hipMemcpy(device, host, 200, hipMemcpyHostToDevice));
  SHOW(hipMemcpy(host + 100, device, 100, hipMemcpyHostToDevice));
  SHOW(hipMemset(host, 0, 100));
  SHOW(hipMemcpy2D(device, 4, host, 8, 8, 2, hipMemcpyHostToDevice));
  SHOW(hipFree(host));
  SHOW(hipSetDevice(99));

  // An earlier error meets a correct call, a finding and a question to the runtime.
  hipSetDevice(99);
  SHOW(hipMemcpy(host, device, 100, hipMemcpyDeviceToHost));
  hipSetDevice(99);
  SHOW(hipMemcpy(device, host, 100, hipMemcpyDeviceToHost));

  // A failure that hipcheck does not see follows one about which it has asked the runtime.
  hipDevice_t unused{};
  hipMemset(host, 0, 100);
  SHOW(hipDeviceGet(&unused, 99));

#if HIP_VERSION_MAJOR >= 7
  // The last call's result is kept apart from the last error.
  hipSetDevice(99);
  hipMemcpy(host + 100, host, 4, hipMemcpyHostToDevice);
  hipDeviceSynchronize();
  SHOW(hipExtGetLastError());
#endif

  void* huge = nullptr;
  SHOW(hipMalloc(&huge, size_t{1} << 50));
  SHOW(hipFree(device));
  errno = EDOM;
  const hipError_t status = hipFree(device);
  std::printf("errno kept %d, data %s\n", errno == EDOM, host + 100);
  show("second hipFree", status);
}
