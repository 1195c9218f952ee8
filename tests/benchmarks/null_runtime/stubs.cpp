#include "tests/benchmarks/null_runtime/stubs.h"

#include <atomic>
#include <cstdint>

void* null_hip::new_handle() {
  // Spaced as the runtime's heap objects are, at addresses where nothing is mapped.
  static std::atomic<uintptr_t> next{0x200000000000};
  return reinterpret_cast<void*>(next += 0x1d0);
}

extern "C" void* __hipRegisterFatBinary() { return null_hip::new_handle(); }

MAKES_HANDLE(hipStreamCreate)
MAKES_HANDLE(hipStreamCreateWithFlags)
MAKES_HANDLE(hipEventCreate)
MAKES_HANDLE(hipEventCreateWithFlags)
MAKES_HANDLE(hipGraphInstantiate)
MAKES_HANDLE(hipModuleLoadData)
MAKES_HANDLE(hipModuleGetFunction)
MAKES_HANDLE(hipMallocArray)
MAKES_HANDLE(hipMalloc3DArray)
MAKES_HANDLE(hipMemPoolCreate)

SUCCEEDS(hipInit)
SUCCEEDS(hipDeviceSynchronize)
SUCCEEDS(hipStreamSynchronize)
SUCCEEDS(hipStreamQuery)
SUCCEEDS(hipStreamWaitEvent)
SUCCEEDS(hipStreamDestroy)
SUCCEEDS(hipEventRecord)
SUCCEEDS(hipEventSynchronize)
SUCCEEDS(hipEventDestroy)
SUCCEEDS(hipMemcpy)
SUCCEEDS(hipMemcpyAsync)
SUCCEEDS(hipMemcpy2DAsync)
SUCCEEDS(hipMemcpy3DAsync)
SUCCEEDS(hipMemset)
SUCCEEDS(hipMemsetAsync)
SUCCEEDS(hipLaunchKernel)
SUCCEEDS(hipModuleLaunchKernel)
SUCCEEDS(hipModuleUnload)
SUCCEEDS(hipGraphLaunch)
SUCCEEDS(hipGraphExecDestroy)
SUCCEEDS(hipFreeArray)
SUCCEEDS(hipMemPoolDestroy)
SUCCEEDS(__hipRegisterFunction)
SUCCEEDS(__hipRegisterVar)
SUCCEEDS(__hipUnregisterFatBinary)
