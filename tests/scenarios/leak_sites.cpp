// Linear memory that is lost by the time the program exits.
#include <dlfcn.h>

#include "tests/harness/scenario.h"

BUG(early_return, "memory-leak", both_layouts(), says("12,000 bytes")) {
  for (int i = 0; i < 3; ++i) {
    void* scratch = nullptr;
    FLAGGED(hipMalloc(&scratch, 4000));
    if (buggy) continue;
    OK(hipFree(scratch));
  }
}

BUG(overwritten_pointer, "memory-leak") {
  void* block = nullptr;
  FLAGGED(hipHostMalloc(&block, 100, hipHostMallocDefault));
  if (!buggy) OK(hipHostFree(block));
  FLAGGED(hipMallocManaged(&block, 200));
  if (!buggy) OK(hipFree(block));
  size_t pitch = 0;
  FLAGGED(hipMallocPitch(&block, &pitch, 300, 2));
  if (!buggy) OK(hipFree(block));
  block = nullptr;
}

BUG(workspace_of_a_rocm_library, "held-by-library", says("librocblas")) {
  void* library = dlopen("$ORIGIN/librocblas_stand_in.so", RTLD_NOW);
  ENSURE(library != nullptr);
  void* workspace = FLAGGED(reinterpret_cast<void* (*)()>(dlsym(library, "make_workspace"))());
  if (!buggy) OK(hipFree(workspace));
}

// As a compiler unrolls a loop: two calls, one place.
#define TWICE(statement) \
  statement;             \
  statement

BUG(unrolled_loop, "memory-leak", says("200 bytes in 2 device allocations")) {
  const auto allocate = [&] {
    void* scratch = nullptr;
    FLAGGED(hipMalloc(&scratch, 100));
    if (!buggy) OK(hipFree(scratch));
  };
  TWICE(allocate());
}
