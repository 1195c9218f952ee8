// Objects that the installable runtimes cannot make over the CPU device, and calls that they lack.
#include <cstddef>

#include "tests/benchmarks/null_runtime/stubs.h"

extern "C" int hipMalloc(void** result, size_t bytes);

namespace {

constexpr size_t kForeignBytes = 4096;

// All external and graphics memory is this one buffer.
char* foreign_buffer() {
  static void* buffer = nullptr;
  if (!buffer) hipMalloc(&buffer, kForeignBytes);
  return static_cast<char*>(buffer);
}

}  // namespace

extern "C" int hipExternalMemoryGetMappedBuffer(void** result, void*, const size_t* offset) {
  *result = foreign_buffer() + *offset;
  return 0;
}

extern "C" int hipGraphicsResourceGetMappedPointer(void** result, size_t* size) {
  *result = foreign_buffer();
  *size = kForeignBytes;
  return 0;
}

MAKES_HANDLE(hipMallocMipmappedArray)
MAKES_HANDLE(hipGetMipmappedArrayLevel)
MAKES_HANDLE(hipImportExternalMemory)
MAKES_HANDLE(hipExternalMemoryGetMappedMipmappedArray)
MAKES_HANDLE(hipGraphicsGLRegisterBuffer)
MAKES_HANDLE(hipGraphicsGLRegisterImage)
MAKES_HANDLE(hipGraphicsSubResourceGetMappedArray)
MAKES_HANDLE(hipMemGetMemPool)
MAKES_HANDLE(hipMemGetDefaultMemPool)

SUCCEEDS(hipFreeMipmappedArray)
SUCCEEDS(hipMipmappedArrayGetMemoryRequirements)
SUCCEEDS(hipMemcpy2DToArray)
SUCCEEDS(hipDestroyExternalMemory)
SUCCEEDS(hipGraphicsMapResources)
SUCCEEDS(hipGraphicsUnmapResources)
SUCCEEDS(hipGraphicsUnregisterResource)
SUCCEEDS(hipMemSetMemPool)
SUCCEEDS(hipMemcpyBatchAsync)
SUCCEEDS(hipMemcpyWithAttributesAsync)
SUCCEEDS(hipMemcpy3DWithAttributesAsync)
SUCCEEDS(hipDrvMemDiscardAndPrefetchBatchAsync)
SUCCEEDS(hipDrvMemDiscardBatchAsync)
SUCCEEDS(hipMemDiscardAndPrefetchBatchAsync)
SUCCEEDS(hipMemDiscardBatchAsync)
SUCCEEDS(hipMemPrefetchBatchAsync)
