// Uses HIP in its constructors, which run before those of a preloaded library.
#include <cstring>

#include "tests/programs/hostile/hostile.h"

namespace {

bool is_wanted(const char* moment) {
  const char* wanted = std::getenv("OVERRUN_IN");
  return wanted && std::strcmp(wanted, moment) == 0;
}

struct Statics {
  Statics() {
    hipMalloc(&block, 64);
    if (is_wanted("library_constructor")) hostile::overrun();
  }
  ~Statics() {
    if (is_wanted("library_destructor")) hostile::overrun();
    // HIP 5.2 never returns from a hipFree this late.
    if (HIP_VERSION_MAJOR >= 6 || is_wanted("unloading")) hipFree(block);
  }
  void* block = nullptr;
} statics;

}  // namespace

extern "C" void* library_allocate(size_t bytes) {
  void* block = nullptr;
  hipMalloc(&block, bytes);  // in the library
  return block;
}

extern "C" void library_overrun_and_free(void* block, size_t bytes) {
  const std::vector<char> host(bytes);
  hipMemcpy(block, host.data(), bytes, hipMemcpyHostToDevice);
  hipFree(block);
}
