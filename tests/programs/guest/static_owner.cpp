// A library whose static object holds device memory until its destructor.
#include <hip/hip_runtime_api.h>

#include <cstdio>

namespace {

struct Owner {
  void* memory = nullptr;
  ~Owner() { std::printf("freed with status %d\n", hipFree(memory)); }
} owner;

}  // namespace

extern "C" void use_library() {
  hipMalloc(&owner.memory, 100);
  hipMemset(owner.memory, 0, 100);  // HIP 5.2 cannot create its first stream during exit
}
