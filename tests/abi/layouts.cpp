// The structs of intercept/abi, against the real headers.
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#include <cstddef>

#include "intercept/abi/graphs.h"
#include "intercept/abi/launches.h"
#include "intercept/abi/memory_objects.h"
#include "intercept/abi/stream_values.h"
#include "report/command/commands.h"

#define SAME_SIZE(Own, Real) static_assert(sizeof(Own) == sizeof(Real))
#define STARTS(Own, Real) static_assert(sizeof(Own) <= sizeof(Real))
#define FIELD(Own, own, Real, real)                           \
  static_assert(offsetof(Own, own) == offsetof(Real, real) && \
                sizeof(Own::own) == sizeof(Real::real))

namespace hipcheck::hip {

#if HIP_VERSION_MAJOR >= 6
using DriverCopy = DrvMemcpy3D6;
#else
using DriverCopy = DrvMemcpy3D5;
#endif
#if HIP_VERSION_MAJOR == 5 && HIP_VERSION_MINOR < 3
using PhysicalProps = AllocationProps52;
#else
using PhysicalProps = AllocationProps;
#endif
using Resource = ResourceDesc<ChannelFormatDesc>;
using DriverResource = ResourceDesc<DriverFormat>;

SAME_SIZE(Extent, hipExtent);
FIELD(Extent, width, hipExtent, width);
FIELD(Extent, height, hipExtent, height);
FIELD(Extent, depth, hipExtent, depth);

SAME_SIZE(Pos, hipPos);
FIELD(Pos, x, hipPos, x);
FIELD(Pos, y, hipPos, y);
FIELD(Pos, z, hipPos, z);

SAME_SIZE(PitchedPtr, hipPitchedPtr);
FIELD(PitchedPtr, ptr, hipPitchedPtr, ptr);
FIELD(PitchedPtr, pitch, hipPitchedPtr, pitch);
FIELD(PitchedPtr, xsize, hipPitchedPtr, xsize);
FIELD(PitchedPtr, ysize, hipPitchedPtr, ysize);

SAME_SIZE(Memcpy3DParms, hipMemcpy3DParms);
FIELD(Memcpy3DParms, src.array, hipMemcpy3DParms, srcArray);
FIELD(Memcpy3DParms, src.pos, hipMemcpy3DParms, srcPos);
FIELD(Memcpy3DParms, src.ptr, hipMemcpy3DParms, srcPtr);
FIELD(Memcpy3DParms, dst.array, hipMemcpy3DParms, dstArray);
FIELD(Memcpy3DParms, dst.pos, hipMemcpy3DParms, dstPos);
FIELD(Memcpy3DParms, dst.ptr, hipMemcpy3DParms, dstPtr);
FIELD(Memcpy3DParms, extent, hipMemcpy3DParms, extent);
FIELD(Memcpy3DParms, kind, hipMemcpy3DParms, kind);

SAME_SIZE(Memcpy2D, hip_Memcpy2D);
FIELD(Memcpy2D, src.x_in_bytes, hip_Memcpy2D, srcXInBytes);
FIELD(Memcpy2D, src.y, hip_Memcpy2D, srcY);
FIELD(Memcpy2D, src.memory_type, hip_Memcpy2D, srcMemoryType);
FIELD(Memcpy2D, src.host, hip_Memcpy2D, srcHost);
FIELD(Memcpy2D, src.device, hip_Memcpy2D, srcDevice);
FIELD(Memcpy2D, src.array, hip_Memcpy2D, srcArray);
FIELD(Memcpy2D, src.pitch, hip_Memcpy2D, srcPitch);
FIELD(Memcpy2D, dst.x_in_bytes, hip_Memcpy2D, dstXInBytes);
FIELD(Memcpy2D, dst.y, hip_Memcpy2D, dstY);
FIELD(Memcpy2D, dst.memory_type, hip_Memcpy2D, dstMemoryType);
FIELD(Memcpy2D, dst.host, hip_Memcpy2D, dstHost);
FIELD(Memcpy2D, dst.device, hip_Memcpy2D, dstDevice);
FIELD(Memcpy2D, dst.array, hip_Memcpy2D, dstArray);
FIELD(Memcpy2D, dst.pitch, hip_Memcpy2D, dstPitch);
FIELD(Memcpy2D, width_in_bytes, hip_Memcpy2D, WidthInBytes);
FIELD(Memcpy2D, height, hip_Memcpy2D, Height);

SAME_SIZE(DriverCopy, HIP_MEMCPY3D);
FIELD(DriverCopy, src.x_in_bytes, HIP_MEMCPY3D, srcXInBytes);
FIELD(DriverCopy, src.y, HIP_MEMCPY3D, srcY);
FIELD(DriverCopy, src.memory_type, HIP_MEMCPY3D, srcMemoryType);
FIELD(DriverCopy, src.host, HIP_MEMCPY3D, srcHost);
FIELD(DriverCopy, src.device, HIP_MEMCPY3D, srcDevice);
FIELD(DriverCopy, src.array, HIP_MEMCPY3D, srcArray);
FIELD(DriverCopy, src.pitch, HIP_MEMCPY3D, srcPitch);
FIELD(DriverCopy, src.z, HIP_MEMCPY3D, srcZ);
FIELD(DriverCopy, src.height, HIP_MEMCPY3D, srcHeight);
FIELD(DriverCopy, dst.x_in_bytes, HIP_MEMCPY3D, dstXInBytes);
FIELD(DriverCopy, dst.y, HIP_MEMCPY3D, dstY);
FIELD(DriverCopy, dst.memory_type, HIP_MEMCPY3D, dstMemoryType);
FIELD(DriverCopy, dst.host, HIP_MEMCPY3D, dstHost);
FIELD(DriverCopy, dst.device, HIP_MEMCPY3D, dstDevice);
FIELD(DriverCopy, dst.array, HIP_MEMCPY3D, dstArray);
FIELD(DriverCopy, dst.pitch, HIP_MEMCPY3D, dstPitch);
FIELD(DriverCopy, dst.z, HIP_MEMCPY3D, dstZ);
FIELD(DriverCopy, dst.height, HIP_MEMCPY3D, dstHeight);
FIELD(DriverCopy, width_in_bytes, HIP_MEMCPY3D, WidthInBytes);
FIELD(DriverCopy, height, HIP_MEMCPY3D, Height);
FIELD(DriverCopy, depth, HIP_MEMCPY3D, Depth);

SAME_SIZE(ChannelFormatDesc, hipChannelFormatDesc);
FIELD(ChannelFormatDesc, kind, hipChannelFormatDesc, f);

SAME_SIZE(ArrayDescriptor, HIP_ARRAY_DESCRIPTOR);
FIELD(ArrayDescriptor, width, HIP_ARRAY_DESCRIPTOR, Width);
FIELD(ArrayDescriptor, height, HIP_ARRAY_DESCRIPTOR, Height);
FIELD(ArrayDescriptor, format.format, HIP_ARRAY_DESCRIPTOR, Format);
FIELD(ArrayDescriptor, format.channels, HIP_ARRAY_DESCRIPTOR, NumChannels);

SAME_SIZE(Array3DDescriptor, HIP_ARRAY3D_DESCRIPTOR);
FIELD(Array3DDescriptor, extent.width, HIP_ARRAY3D_DESCRIPTOR, Width);
FIELD(Array3DDescriptor, extent.height, HIP_ARRAY3D_DESCRIPTOR, Height);
FIELD(Array3DDescriptor, extent.depth, HIP_ARRAY3D_DESCRIPTOR, Depth);
FIELD(Array3DDescriptor, flags, HIP_ARRAY3D_DESCRIPTOR, Flags);
FIELD(Array3DDescriptor, format.format, HIP_ARRAY3D_DESCRIPTOR, Format);
FIELD(Array3DDescriptor, format.channels, HIP_ARRAY3D_DESCRIPTOR, NumChannels);

SAME_SIZE(Resource, hipResourceDesc);
FIELD(Resource, type, hipResourceDesc, resType);
FIELD(Resource, memory, hipResourceDesc, res.linear.devPtr);
FIELD(Resource, memory, hipResourceDesc, res.pitch2D.devPtr);
FIELD(Resource, width, hipResourceDesc, res.linear.sizeInBytes);
FIELD(Resource, width, hipResourceDesc, res.pitch2D.width);
FIELD(Resource, height, hipResourceDesc, res.pitch2D.height);
FIELD(Resource, pitch, hipResourceDesc, res.pitch2D.pitchInBytes);
FIELD(Resource, memory, hipResourceDesc, res.array.array);
FIELD(Resource, memory, hipResourceDesc, res.mipmap.mipmap);
FIELD(Resource, format, hipResourceDesc, res.linear.desc);
FIELD(Resource, format, hipResourceDesc, res.pitch2D.desc);

STARTS(DriverResource, HIP_RESOURCE_DESC);
FIELD(DriverResource, type, HIP_RESOURCE_DESC, resType);
FIELD(DriverResource, memory, HIP_RESOURCE_DESC, res.linear.devPtr);
FIELD(DriverResource, memory, HIP_RESOURCE_DESC, res.pitch2D.devPtr);
FIELD(DriverResource, width, HIP_RESOURCE_DESC, res.linear.sizeInBytes);
FIELD(DriverResource, width, HIP_RESOURCE_DESC, res.pitch2D.width);
FIELD(DriverResource, height, HIP_RESOURCE_DESC, res.pitch2D.height);
FIELD(DriverResource, pitch, HIP_RESOURCE_DESC, res.pitch2D.pitchInBytes);
FIELD(DriverResource, memory, HIP_RESOURCE_DESC, res.array.hArray);
FIELD(DriverResource, memory, HIP_RESOURCE_DESC, res.mipmap.hMipmappedArray);
FIELD(DriverResource, format.format, HIP_RESOURCE_DESC, res.linear.format);
FIELD(DriverResource, format.channels, HIP_RESOURCE_DESC, res.linear.numChannels);
FIELD(DriverResource, format.format, HIP_RESOURCE_DESC, res.pitch2D.format);
FIELD(DriverResource, format.channels, HIP_RESOURCE_DESC, res.pitch2D.numChannels);

SAME_SIZE(MemLocation, hipMemLocation);
FIELD(MemLocation, type, hipMemLocation, type);
FIELD(MemLocation, id, hipMemLocation, id);

SAME_SIZE(MemAccessDesc, hipMemAccessDesc);
FIELD(MemAccessDesc, location, hipMemAccessDesc, location);
FIELD(MemAccessDesc, rights, hipMemAccessDesc, flags);

SAME_SIZE(IpcMemHandle, hipIpcMemHandle_t);

STARTS(AllocationProps, hipMemPoolProps);
FIELD(AllocationProps, type, hipMemPoolProps, allocType);
FIELD(AllocationProps, handle_types, hipMemPoolProps, handleTypes);
FIELD(AllocationProps, location, hipMemPoolProps, location);

STARTS(PhysicalProps, hipMemAllocationProp);
FIELD(PhysicalProps, type, hipMemAllocationProp, type);
FIELD(PhysicalProps, handle_types, hipMemAllocationProp, requestedHandleType);
FIELD(PhysicalProps, location, hipMemAllocationProp, location);

STARTS(ExternalMemoryHandleDesc, hipExternalMemoryHandleDesc);
FIELD(ExternalMemoryHandleDesc, type, hipExternalMemoryHandleDesc, type);
FIELD(ExternalMemoryHandleDesc, handle, hipExternalMemoryHandleDesc, handle);
FIELD(ExternalMemoryHandleDesc, size, hipExternalMemoryHandleDesc, size);
FIELD(ExternalMemoryHandleDesc, flags, hipExternalMemoryHandleDesc, flags);

STARTS(ExternalMemoryBufferDesc, hipExternalMemoryBufferDesc);
FIELD(ExternalMemoryBufferDesc, offset, hipExternalMemoryBufferDesc, offset);
FIELD(ExternalMemoryBufferDesc, size, hipExternalMemoryBufferDesc, size);
FIELD(ExternalMemoryBufferDesc, flags, hipExternalMemoryBufferDesc, flags);

SAME_SIZE(Dim3, dim3);
FIELD(Dim3, x, dim3, x);
FIELD(Dim3, y, dim3, y);
FIELD(Dim3, z, dim3, z);

SAME_SIZE(FuncAttributes, hipFuncAttributes);
FIELD(FuncAttributes, max_block_threads, hipFuncAttributes, maxThreadsPerBlock);
FIELD(FuncAttributes, shared_bytes, hipFuncAttributes, sharedSizeBytes);
static_assert(kFuncMaxThreads == HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK &&
              kFuncSharedBytes == HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);

SAME_SIZE(LaunchParams, hipLaunchParams);
FIELD(LaunchParams, function, hipLaunchParams, func);
FIELD(LaunchParams, grid, hipLaunchParams, gridDim);
FIELD(LaunchParams, block, hipLaunchParams, blockDim);
FIELD(LaunchParams, arguments, hipLaunchParams, args);
FIELD(LaunchParams, shared_bytes, hipLaunchParams, sharedMem);
FIELD(LaunchParams, stream, hipLaunchParams, stream);

SAME_SIZE(KernelNodeParams, hipKernelNodeParams);
FIELD(KernelNodeParams, block, hipKernelNodeParams, blockDim);
FIELD(KernelNodeParams, extra, hipKernelNodeParams, extra);
FIELD(KernelNodeParams, function, hipKernelNodeParams, func);
FIELD(KernelNodeParams, grid, hipKernelNodeParams, gridDim);
FIELD(KernelNodeParams, arguments, hipKernelNodeParams, kernelParams);
FIELD(KernelNodeParams, shared_bytes, hipKernelNodeParams, sharedMemBytes);

SAME_SIZE(MemsetParams, hipMemsetParams);
FIELD(MemsetParams, dst, hipMemsetParams, dst);
FIELD(MemsetParams, element_size, hipMemsetParams, elementSize);
FIELD(MemsetParams, height, hipMemsetParams, height);
FIELD(MemsetParams, pitch, hipMemsetParams, pitch);
FIELD(MemsetParams, value, hipMemsetParams, value);
FIELD(MemsetParams, width, hipMemsetParams, width);

SAME_SIZE(HostNodeParams, hipHostNodeParams);
FIELD(HostNodeParams, function, hipHostNodeParams, fn);
FIELD(HostNodeParams, data, hipHostNodeParams, userData);

#if HIP_VERSION_MAJOR >= 6
#if HIP_VERSION_MAJOR == 6
SAME_SIZE(DrvMemsetParams, HIP_MEMSET_NODE_PARAMS);
FIELD(DrvMemsetParams, dst, HIP_MEMSET_NODE_PARAMS, dst);
FIELD(DrvMemsetParams, pitch, HIP_MEMSET_NODE_PARAMS, pitch);
FIELD(DrvMemsetParams, value, HIP_MEMSET_NODE_PARAMS, value);
FIELD(DrvMemsetParams, element_size, HIP_MEMSET_NODE_PARAMS, elementSize);
FIELD(DrvMemsetParams, width, HIP_MEMSET_NODE_PARAMS, width);
FIELD(DrvMemsetParams, height, HIP_MEMSET_NODE_PARAMS, height);
#endif

SAME_SIZE(MemAllocNodeParams, hipMemAllocNodeParams);
FIELD(MemAllocNodeParams, device, hipMemAllocNodeParams, poolProps.location.id);
FIELD(MemAllocNodeParams, access, hipMemAllocNodeParams, accessDescs);
FIELD(MemAllocNodeParams, access_count, hipMemAllocNodeParams, accessDescCount);
FIELD(MemAllocNodeParams, bytes, hipMemAllocNodeParams, bytesize);
FIELD(MemAllocNodeParams, dptr, hipMemAllocNodeParams, dptr);

SAME_SIZE(BatchMemOpNodeParams, hipBatchMemOpNodeParams);
FIELD(BatchMemOpNodeParams, count, hipBatchMemOpNodeParams, count);
FIELD(BatchMemOpNodeParams, operations, hipBatchMemOpNodeParams, paramArray);
FIELD(BatchMemOpNodeParams, flags, hipBatchMemOpNodeParams, flags);

SAME_SIZE(GraphNodeParams, hipGraphNodeParams);
FIELD(GraphNodeParams, type, hipGraphNodeParams, type);
FIELD(GraphNodeParams, kernel, hipGraphNodeParams, kernel);
FIELD(GraphNodeParams, memcpy.copy, hipGraphNodeParams, memcpy.copyParams);
FIELD(GraphNodeParams, memset, hipGraphNodeParams, memset);
FIELD(GraphNodeParams, host, hipGraphNodeParams, host);
FIELD(GraphNodeParams, alloc, hipGraphNodeParams, alloc);
FIELD(GraphNodeParams, handle, hipGraphNodeParams, graph.graph);
FIELD(GraphNodeParams, handle, hipGraphNodeParams, eventWait.event);
FIELD(GraphNodeParams, handle, hipGraphNodeParams, eventRecord.event);
FIELD(GraphNodeParams, handle, hipGraphNodeParams, free.dptr);

SAME_SIZE(ExternalMipmapDesc, hipExternalMemoryMipmappedArrayDesc);
FIELD(ExternalMipmapDesc, offset, hipExternalMemoryMipmappedArrayDesc, offset);
FIELD(ExternalMipmapDesc, format, hipExternalMemoryMipmappedArrayDesc, formatDesc);
FIELD(ExternalMipmapDesc, extent, hipExternalMemoryMipmappedArrayDesc, extent);
FIELD(ExternalMipmapDesc, flags, hipExternalMemoryMipmappedArrayDesc, flags);
FIELD(ExternalMipmapDesc, levels, hipExternalMemoryMipmappedArrayDesc, numLevels);

SAME_SIZE(FunctionLaunchParams, hipFunctionLaunchParams);
FIELD(FunctionLaunchParams, function, hipFunctionLaunchParams, function);
FIELD(FunctionLaunchParams, grid.x, hipFunctionLaunchParams, gridDimX);
FIELD(FunctionLaunchParams, grid.z, hipFunctionLaunchParams, gridDimZ);
FIELD(FunctionLaunchParams, block.x, hipFunctionLaunchParams, blockDimX);
FIELD(FunctionLaunchParams, block.z, hipFunctionLaunchParams, blockDimZ);
FIELD(FunctionLaunchParams, shared_bytes, hipFunctionLaunchParams, sharedMemBytes);
FIELD(FunctionLaunchParams, stream, hipFunctionLaunchParams, hStream);
FIELD(FunctionLaunchParams, arguments, hipFunctionLaunchParams, kernelParams);

SAME_SIZE(MemOp, hipStreamBatchMemOpParams);
FIELD(MemOp, operation, hipStreamBatchMemOpParams, operation);
FIELD(MemOp, address, hipStreamBatchMemOpParams, waitValue.address);
FIELD(MemOp, value, hipStreamBatchMemOpParams, waitValue.value64);
FIELD(MemOp, flags, hipStreamBatchMemOpParams, waitValue.flags);
FIELD(MemOp, address, hipStreamBatchMemOpParams, writeValue.address);
FIELD(MemOp, value, hipStreamBatchMemOpParams, writeValue.value64);
FIELD(MemOp, flags, hipStreamBatchMemOpParams, writeValue.flags);
#endif

}  // namespace hipcheck::hip
