// many_findings PATHS REPEATS BYTES: copies BYTES into a 64-byte allocation, REPEATS times on each
// of PATHS call paths that are 16 frames deep. Prints the processor time that this took.
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <ctime>

namespace {

long repeats;
size_t bytes;
char host[128];

[[gnu::noinline]] void copy_repeatedly() {
  void* device = nullptr;
  (void)hipMalloc(&device, 64);
  for (long i = 0; i < repeats; ++i) (void)hipMemcpy(device, host, bytes, hipMemcpyHostToDevice);
  (void)hipFree(device);
  asm volatile("");
}

// The differing comments keep the compiler from merging the branches or making tail calls.
template <int kDepth>
[[gnu::noinline]] void descend(long path) {
  if constexpr (kDepth == 0) {
    copy_repeatedly();
    asm volatile("");
  } else if (path % 2 == 0) {
    descend<kDepth - 1>(path >> 1);
    asm volatile("# even");
  } else {
    descend<kDepth - 1>(path >> 1);
    asm volatile("# odd");
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  repeats = std::atol(argv[2]);
  bytes = std::atol(argv[3]);
  (void)hipFree(nullptr);
  const std::clock_t start = std::clock();
  for (long path = 0; path < std::atol(argv[1]); ++path) descend<14>(path);
  std::printf("%.6f\n", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
}
