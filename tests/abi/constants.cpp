// The constants of intercept/abi, against the real headers.
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#include "intercept/abi/attributes.h"
#include "intercept/abi/basics.h"
#include "intercept/abi/graphs.h"
#include "intercept/abi/launches.h"
#include "intercept/abi/memory_objects.h"
#include "intercept/abi/stream_values.h"

#define SAME(own, real) static_assert(static_cast<int64_t>(own) == static_cast<int64_t>(real))

namespace hipcheck::hip {

SAME(kSuccess, hipSuccess);
SAME(kErrorInvalidValue, hipErrorInvalidValue);
SAME(kErrorOutOfMemory, hipErrorOutOfMemory);
SAME(kErrorDeinitialized, hipErrorDeinitialized);
SAME(kErrorInvalidConfiguration, hipErrorInvalidConfiguration);
SAME(kErrorInvalidPitchValue, hipErrorInvalidPitchValue);
SAME(kErrorInvalidSymbol, hipErrorInvalidSymbol);
SAME(kErrorInvalidMemcpyDirection, hipErrorInvalidMemcpyDirection);
SAME(kErrorInsufficientDriver, hipErrorInsufficientDriver);
SAME(kErrorNoDevice, hipErrorNoDevice);
SAME(kErrorInvalidDevice, hipErrorInvalidDevice);
SAME(kErrorUnsupportedLimit, hipErrorUnsupportedLimit);
SAME(kErrorPeerAccessUnsupported, hipErrorPeerAccessUnsupported);
SAME(kErrorInvalidHandle, hipErrorInvalidHandle);
SAME(kErrorNotFound, hipErrorNotFound);
SAME(kErrorNotReady, hipErrorNotReady);
SAME(kErrorPeerAccessAlreadyEnabled, hipErrorPeerAccessAlreadyEnabled);
SAME(kErrorPeerAccessNotEnabled, hipErrorPeerAccessNotEnabled);
SAME(kErrorHostMemoryAlreadyRegistered, hipErrorHostMemoryAlreadyRegistered);
SAME(kErrorNotSupported, hipErrorNotSupported);
SAME(kErrorGraphExecUpdateFailure, hipErrorGraphExecUpdateFailure);

SAME(kHostToHost, hipMemcpyHostToHost);
SAME(kHostToDevice, hipMemcpyHostToDevice);
SAME(kDeviceToHost, hipMemcpyDeviceToHost);
SAME(kDeviceToDevice, hipMemcpyDeviceToDevice);
SAME(kDefaultKind, hipMemcpyDefault);

#if HIP_VERSION_MAJOR >= 6
using MemoryType = MemoryType6;
SAME(MemoryType::kManaged, hipMemoryTypeManaged);
SAME(kDeviceToDeviceNoCu, hipMemcpyDeviceToDeviceNoCU);
SAME(kIpcLazyEnablePeerAccess, hipIpcMemLazyEnablePeerAccess);
SAME(MemOp::kWait32, hipStreamMemOpWaitValue32);
SAME(MemOp::kWrite32, hipStreamMemOpWriteValue32);
SAME(MemOp::kWait64, hipStreamMemOpWaitValue64);
SAME(MemOp::kWrite64, hipStreamMemOpWriteValue64);
#else
using MemoryType = MemoryType5;
#endif
SAME(MemoryType::kHost, hipMemoryTypeHost);
SAME(MemoryType::kDevice, hipMemoryTypeDevice);
SAME(MemoryType::kArray, hipMemoryTypeArray);
SAME(MemoryType::kUnified, hipMemoryTypeUnified);

SAME(ChannelFormatDesc::kSigned, hipChannelFormatKindSigned);
SAME(ChannelFormatDesc::kUnsigned, hipChannelFormatKindUnsigned);
SAME(ChannelFormatDesc::kFloat, hipChannelFormatKindFloat);
SAME(ArrayFormat::kUnsigned8, HIP_AD_FORMAT_UNSIGNED_INT8);
SAME(ArrayFormat::kUnsigned16, HIP_AD_FORMAT_UNSIGNED_INT16);
SAME(ArrayFormat::kUnsigned32, HIP_AD_FORMAT_UNSIGNED_INT32);
SAME(ArrayFormat::kSigned8, HIP_AD_FORMAT_SIGNED_INT8);
SAME(ArrayFormat::kSigned16, HIP_AD_FORMAT_SIGNED_INT16);
SAME(ArrayFormat::kSigned32, HIP_AD_FORMAT_SIGNED_INT32);
SAME(ArrayFormat::kHalf, HIP_AD_FORMAT_HALF);
SAME(ArrayFormat::kFloat, HIP_AD_FORMAT_FLOAT);
SAME(kOverrideTextureFormat, HIP_TRSA_OVERRIDE_FORMAT);
SAME(kArrayLayered, hipArrayLayered);
SAME(kArraySurfaceLoadStore, hipArraySurfaceLoadStore);
SAME(kArrayCubemap, hipArrayCubemap);
SAME(kArrayTextureGather, hipArrayTextureGather);
SAME(ResourceType::kArray, hipResourceTypeArray);
SAME(ResourceType::kArray, HIP_RESOURCE_TYPE_ARRAY);
SAME(ResourceType::kMipmappedArray, hipResourceTypeMipmappedArray);
SAME(ResourceType::kMipmappedArray, HIP_RESOURCE_TYPE_MIPMAPPED_ARRAY);
SAME(ResourceType::kLinear, hipResourceTypeLinear);
SAME(ResourceType::kLinear, HIP_RESOURCE_TYPE_LINEAR);
SAME(ResourceType::kPitch2D, hipResourceTypePitch2D);
SAME(ResourceType::kPitch2D, HIP_RESOURCE_TYPE_PITCH2D);

SAME(MemLocation::kDevice, hipMemLocationTypeDevice);
SAME(kCpuDeviceId, hipCpuDeviceId);
SAME(kAllocationTypePinned, hipMemAllocationTypePinned);
SAME(MemAccessDesc::kNone, hipMemAccessFlagsProtNone);
SAME(MemAccessDesc::kRead, hipMemAccessFlagsProtRead);
SAME(MemAccessDesc::kReadWrite, hipMemAccessFlagsProtReadWrite);
SAME(kAttachGlobal, hipMemAttachGlobal);
SAME(kAttachHost, hipMemAttachHost);
SAME(kAttachSingle, hipMemAttachSingle);
SAME(kPointerAttributeSyncMemops, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS);
SAME(kLastAdvice, hipMemAdviseUnsetAccessedBy);
SAME(kFirstAmdAdvice, hipMemAdviseSetCoarseGrain);
SAME(kRangeAttributeAccessedBy, hipMemRangeAttributeAccessedBy);
SAME(kLastRangeAttribute, hipMemRangeAttributeLastPrefetchLocation);
SAME(kFirstAmdRangeAttribute, hipMemRangeAttributeCoherencyMode);
SAME(kLastPoolAttribute, hipMemPoolAttrUsedMemHigh);

#define ATTRIBUTE(own, real) SAME(hip_value_of(DeviceAttribute::own), hipDeviceAttribute##real)
ATTRIBUTE(kPageableMemoryAccess, PageableMemoryAccess);
ATTRIBUTE(kMaxArray1DWidth, MaxTexture1DWidth);
ATTRIBUTE(kMaxArray2DWidth, MaxTexture2DWidth);
ATTRIBUTE(kMaxArray2DHeight, MaxTexture2DHeight);
ATTRIBUTE(kMaxArray3DWidth, MaxTexture3DWidth);
ATTRIBUTE(kMaxArray3DHeight, MaxTexture3DHeight);
ATTRIBUTE(kMaxArray3DDepth, MaxTexture3DDepth);
ATTRIBUTE(kTextureAlignment, TextureAlignment);
ATTRIBUTE(kTexturePitchAlignment, TexturePitchAlignment);
ATTRIBUTE(kMaxPitch, MaxPitch);
ATTRIBUTE(kMaxThreadsPerBlock, MaxThreadsPerBlock);
ATTRIBUTE(kMaxSharedBytesPerBlock, MaxSharedMemoryPerBlock);
ATTRIBUTE(kMaxSharedBytesPerMultiprocessor, MaxSharedMemoryPerMultiprocessor);
#if HIP_VERSION_MAJOR >= 6
ATTRIBUTE(kVirtualMemory, VirtualMemoryManagementSupported);

SAME(GraphNodeParams::Type::kKernel, hipGraphNodeTypeKernel);
SAME(GraphNodeParams::Type::kMemcpy, hipGraphNodeTypeMemcpy);
SAME(GraphNodeParams::Type::kMemset, hipGraphNodeTypeMemset);
SAME(GraphNodeParams::Type::kHost, hipGraphNodeTypeHost);
SAME(GraphNodeParams::Type::kGraph, hipGraphNodeTypeGraph);
SAME(GraphNodeParams::Type::kEmpty, hipGraphNodeTypeEmpty);
SAME(GraphNodeParams::Type::kWaitEvent, hipGraphNodeTypeWaitEvent);
SAME(GraphNodeParams::Type::kEventRecord, hipGraphNodeTypeEventRecord);
SAME(GraphNodeParams::Type::kSemaphoreSignal, hipGraphNodeTypeExtSemaphoreSignal);
SAME(GraphNodeParams::Type::kSemaphoreWait, hipGraphNodeTypeExtSemaphoreWait);
SAME(GraphNodeParams::Type::kMemAlloc, hipGraphNodeTypeMemAlloc);
SAME(GraphNodeParams::Type::kMemFree, hipGraphNodeTypeMemFree);
#endif

}  // namespace hipcheck::hip

// These are pointers, which a constant expression cannot compare with numbers.
int main() {
  using namespace hipcheck::hip;
  const auto is = [](const void* real, uint64_t own) {
    return reinterpret_cast<uint64_t>(real) == own;
  };
  bool agree = is(hipStreamPerThread, kStreamPerThread) &&
               is(HIP_LAUNCH_PARAM_BUFFER_POINTER, LaunchExtra::kBufferTag) &&
               is(HIP_LAUNCH_PARAM_BUFFER_SIZE, LaunchExtra::kSizeTag);
#ifdef hipStreamLegacy
  agree &= is(hipStreamLegacy, kStreamLegacy);
#endif
  return agree ? 0 : 1;
}
