// Usage: misbehave WHAT [EXIT_STATUS]
#include <hip/hip_runtime_api.h>
#include <sys/mman.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

// The runtime carries this out, so the data shows whether the call was forwarded.
void overlap(char* device) {
  hipMemcpy(device, "abcdefg", 8, hipMemcpyHostToDevice);
  const hipError_t status = hipMemcpy(device + 1, device, 2, hipMemcpyDeviceToDevice);
  const hipError_t last = hipGetLastError();
  const hipError_t cleared = hipGetLastError();
  char text[8] = {};
  hipMemcpy(text, device, 8, hipMemcpyDeviceToHost);
  std::printf("%s %s %s %c\n", hipGetErrorName(status), hipGetErrorName(last),
              hipGetErrorName(cleared), text[1]);
}

void repeat(char* device) {
  for (size_t extra = 1; extra <= 50; ++extra) hipMemset(device, 0, 64 + extra);
  hipMemset(device, 0, 1000);
}

void crash(char* device) {
  void* gone = mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  hipMemcpy(gone, device, 64, hipMemcpyDeviceToHost);
}

void leak() {
  void* block = nullptr;
  for (int i = 0; i < 4; ++i) hipMalloc(&block, 100);
  hipMalloc(&block, 5000);
  for (int i = 0; i < 2; ++i) hipMalloc(&block, 1000);
  block = nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view what = argv[1];
  char* device = nullptr;
  hipMalloc(&device, 64);
  if (what == "overlap") overlap(device);
  if (what == "warning") hipMemcpy(device, device, 8, hipMemcpyDeviceToDevice);
  if (what == "both_ends") hipMemcpy(device, device + 32, 8, hipMemcpyHostToHost);
  if (what == "repeat") repeat(device);
  if (what == "crash") crash(device);
  if (what == "leak") leak();
  hipFree(device);
  return argc > 2 ? std::atoi(argv[2]) : 0;
}
