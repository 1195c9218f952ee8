#include <hip/hip_runtime_api.h>

extern "C" void* make_workspace() {
  void* workspace = nullptr;
  return hipMalloc(&workspace, 4096) == hipSuccess ? workspace : nullptr;
}
