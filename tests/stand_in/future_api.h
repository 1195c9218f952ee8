// What later releases add to HIP 7.2's headers, as far as the scenarios need it.
#pragma once
#include <hip/hip_runtime_api.h>

using DiscardBatch = hipError_t(void**, size_t*, size_t, uint64_t, hipStream_t);
using PrefetchBatch = hipError_t(void**, size_t*, size_t, hipMemLocation*, size_t*, size_t,
                                 uint64_t, hipStream_t);

// NOLINTBEGIN(readability-identifier-naming): the symbols' own names
extern "C" {
hipError_t hipMemcpyWithAttributesAsync(void*, const void*, size_t, hipMemcpyAttributes*,
                                        hipStream_t);
hipError_t hipMemcpy3DWithAttributesAsync(hipMemcpy3DBatchOp*, uint64_t, hipStream_t);
DiscardBatch hipMemDiscardBatchAsync, hipDrvMemDiscardBatchAsync;
PrefetchBatch hipMemPrefetchBatchAsync, hipMemDiscardAndPrefetchBatchAsync,
    hipDrvMemDiscardAndPrefetchBatchAsync;
hipError_t hipMemGetMemPool(hipMemPool_t*, hipMemLocation*, hipMemAllocationType);
hipError_t hipMemGetDefaultMemPool(hipMemPool_t*, hipMemLocation*, hipMemAllocationType);
hipError_t hipMemSetMemPool(hipMemLocation*, hipMemAllocationType, hipMemPool_t);
hipError_t hipMipmappedArrayGetMemoryRequirements(void*, hipMipmappedArray_t, int);
hipError_t hipKernelGetFunction(hipFunction_t*, hipKernel_t);
hipError_t hipLibraryGetModule(hipModule_t*, hipLibrary_t);
hipError_t hipModuleEnumerateFunctions(hipFunction_t*, unsigned, hipModule_t);
hipError_t hipLibraryGetGlobal(void**, size_t*, hipLibrary_t, const char*);
hipError_t hipLibraryGetManaged(void**, size_t*, hipLibrary_t, const char*);
hipError_t hipGraphicsGLRegisterBuffer(hipGraphicsResource_t*, unsigned, unsigned);
hipError_t hipGraphicsGLRegisterImage(hipGraphicsResource_t*, unsigned, unsigned, unsigned);
}
// NOLINTEND(readability-identifier-naming)
