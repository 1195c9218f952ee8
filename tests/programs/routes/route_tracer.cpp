// Another preloaded tool. It finds the real hipFree by RTLD_NEXT, or in the library that
// TRACER_RUNTIME names.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

#include <cstdio>
#include <cstdlib>

namespace {

decltype(&hipFree) find_real_free() {
  const char* runtime = std::getenv("TRACER_RUNTIME");
  void* where = runtime ? dlopen(runtime, RTLD_NOW) : RTLD_NEXT;
  return reinterpret_cast<decltype(&hipFree)>(dlsym(where, "hipFree"));
}

decltype(&hipFree) real_free = find_real_free();

}  // namespace

hipError_t hipFree(void* ptr) {
  std::puts("traced hipFree");
  if (!real_free) real_free = find_real_free();
  return real_free(ptr);
}
