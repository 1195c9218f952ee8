// Libraries, with the calls that HIP 7.2 lacks. Each holds one kernel, "store", and one 64-byte
// variable.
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

MAKES_HANDLE(hipLibraryLoadData)
MAKES_HANDLE(hipLibraryLoadFromFile)
MAKES_HANDLE(hipLibraryGetModule)
MAKES_HANDLE(hipLibraryGetKernel)
MAKES_HANDLE(hipKernelGetFunction)
MAKES_HANDLE(hipModuleEnumerateFunctions)
SUCCEEDS(hipLibraryUnload)

extern "C" {

int hipModuleGetFunctionCount(unsigned* count) { return answer(count, 1U); }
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
