// A library that links HIP, for a program that does not.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

#include <cstdio>

extern "C" void free_twice() {
  void* block = nullptr;
  hipMalloc(&block, 64);
  hipFree(block);
  hipFree(block);  // the plugin's second free
}

// A real runtime refuses the device, and the do-nothing one accepts it.
extern "C" void use_own_runtime() {
  void* block = nullptr;
  hipMalloc(&block, 4096);
  const hipError_t freed = hipFree(block);
  std::printf("%d %d\n", freed, hipSetDevice(99));
}

extern "C" void* look_up_by_default(const char* name) {
  void* volatile function = dlsym(RTLD_DEFAULT, name);
  return function;
}
