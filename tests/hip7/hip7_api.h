// What HIP 7's headers add to HIP 6's, as far as the scenarios need it.
#pragma once
#include <hip/hip_runtime_api.h>

struct CopyAttributes {
  enum { kStreamOrder = 1, kDuringCall } order;
  hipMemLocation src_hint, dst_hint;
  unsigned flags;
};

struct CopyOperand {
  enum { kPointer = 1, kArray } type;
  void* memory;
  size_t numbers[3];  // row length and layer height, or the offset in the array
};

struct CopyOperation {
  CopyOperand src, dst;
  hipExtent extent;
  int order = CopyAttributes::kStreamOrder;
  unsigned flags = 0;
};

struct PeerCopy {
  struct End {
    hipArray_t array;
    hipPos position;
    hipPitchedPtr rows;
    int device;
  } src, dst;
  hipExtent extent;
};

using DiscardBatch = hipError_t(void**, size_t*, size_t, uint64_t, hipStream_t);
using PrefetchBatch = hipError_t(void**, size_t*, size_t, hipMemLocation*, size_t*, size_t,
                                 uint64_t, hipStream_t);

// NOLINTBEGIN(readability-identifier-naming): the symbols' own names
extern "C" {
hipError_t hipMemcpyBatchAsync(void**, void**, size_t*, size_t, CopyAttributes*, size_t*, size_t,
                               size_t*, hipStream_t);
hipError_t hipMemcpyWithAttributesAsync(void*, const void*, size_t, CopyAttributes*, hipStream_t);
hipError_t hipMemcpy3DBatchAsync(size_t, CopyOperation*, size_t*, uint64_t, hipStream_t);
hipError_t hipMemcpy3DWithAttributesAsync(CopyOperation*, uint64_t, hipStream_t);
hipError_t hipMemcpy3DPeer(PeerCopy*);
hipError_t hipMemcpy3DPeerAsync(PeerCopy*, hipStream_t);
hipError_t hipMemsetD2D32(void*, size_t, unsigned, size_t, size_t);
hipError_t hipMemAdvise_v2(const void*, size_t, hipMemoryAdvise, hipMemLocation);
hipError_t hipMemPrefetchAsync_v2(const void*, size_t, hipMemLocation, unsigned, hipStream_t);
DiscardBatch hipMemDiscardBatchAsync, hipDrvMemDiscardBatchAsync;
PrefetchBatch hipMemPrefetchBatchAsync, hipMemDiscardAndPrefetchBatchAsync,
    hipDrvMemDiscardAndPrefetchBatchAsync;
hipError_t hipMemGetMemPool(hipMemPool_t*, hipMemLocation*, hipMemAllocationType);
hipError_t hipMemGetDefaultMemPool(hipMemPool_t*, hipMemLocation*, hipMemAllocationType);
hipError_t hipMemSetMemPool(hipMemLocation*, hipMemAllocationType, hipMemPool_t);
hipError_t hipMemGetHandleForAddressRange(void*, void*, size_t, int, uint64_t);
hipError_t hipMipmappedArrayGetMemoryRequirements(void*, hipMipmappedArray_t, int);
hipError_t hipGraphicsGLRegisterBuffer(hipGraphicsResource_t*, unsigned, unsigned);
hipError_t hipGraphicsGLRegisterImage(hipGraphicsResource_t*, unsigned, unsigned, unsigned);
}
// NOLINTEND(readability-identifier-naming)
