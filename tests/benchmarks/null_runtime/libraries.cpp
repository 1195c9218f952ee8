// HIP 7's libraries. Each holds one kernel, "store", and one 64-byte variable.
#include <cstddef>

#include "tests/benchmarks/null_runtime/stubs.h"

namespace {

constexpr const char* kKernelName = "store";

template <class T>
int answer(T* place, T value) {
  if (place) *place = value;
  return 0;
}

}  // namespace

MAKES_HANDLE(hipLibraryLoadFromFile)
MAKES_HANDLE(hipLibraryGetModule)
MAKES_HANDLE(hipLibraryEnumerateKernels)
MAKES_HANDLE(hipModuleEnumerateFunctions)

extern "C" {

int hipLibraryGetKernelCount(unsigned* count) { return answer(count, 1U); }
int hipModuleGetFunctionCount(unsigned* count) { return answer(count, 1U); }
int hipKernelGetName(const char** name) { return answer(name, kKernelName); }
const char* hipKernelNameRef() { return kKernelName; }

int hipLibraryGetGlobal(char** address, size_t* bytes) {
  static char variable[64];
  answer(bytes, sizeof variable);
  return answer(address, &variable[0]);
}
int hipLibraryGetManaged(char** address, size_t* bytes) {
  return hipLibraryGetGlobal(address, bytes);
}
}
