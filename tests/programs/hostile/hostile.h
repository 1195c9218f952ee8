// Programs that make life hard for a checker. Each does correct work, and makes a known mistake.
#pragma once
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>
#include <vector>

#define REQUIRE(condition) \
  ((condition) ? void() : (std::printf("%s:%d failed\n", __FILE__, __LINE__), std::exit(3)))

namespace hostile {

inline void work() {
  constexpr size_t kBytes = 2048;
  void* device = nullptr;
  std::vector<char> heap(kBytes, 5);
  int local = 0;
  REQUIRE(hipMalloc(&device, kBytes) == hipSuccess);
  REQUIRE(hipMemcpy(device, heap.data(), kBytes, hipMemcpyHostToDevice) == hipSuccess);
  REQUIRE(hipMemcpy(&local, device, sizeof local, hipMemcpyDeviceToHost) == hipSuccess);
  REQUIRE(hipFree(device) == hipSuccess);
}

// One copy-past-end, which the runtime refuses.
inline void overrun() {
  void* device = nullptr;
  const std::vector<char> host(8192);
  hipMalloc(&device, 4096);
  hipMemcpy(device, host.data(), host.size(), hipMemcpyHostToDevice);  // the mistake
  hipFree(device);
}

struct Mode {
  Mode(const char* name, void (*body)());
};

}  // namespace hostile

#define MODE(name)                                      \
  static void name();                                   \
  static const hostile::Mode kMode_##name(#name, name); \
  static void name()
