// Copies correctly to and from blocks of every kind, then overruns one device block.
#include <hip/hip_runtime_api.h>
#include <malloc.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {
std::vector<void*>* kept;
}  // namespace

int main() {
  constexpr size_t kLargest = 1 << 20;
  void* device = nullptr;
  hipMalloc(&device, kLargest);
  int failures = 0;
  const auto copy = [&](void* host, size_t bytes) {
    failures += hipMemcpy(host, device, bytes, hipMemcpyDeviceToHost) != hipSuccess;
  };
  for (size_t size = 8; size <= kLargest; size *= 2) {
    for (void* block : {std::malloc(size - 3), std::calloc(size, 1), memalign(256, size)}) {
      copy(block, size - 3);
      std::free(std::realloc(block, size / 2));
    }
    std::vector<char> reuses_them(size);
    copy(reuses_them.data(), size);
  }
  std::printf("%d failures\n", failures);

  kept = new std::vector<void*>{device};
  hipMemset(device, 0, kLargest + 1);
}
