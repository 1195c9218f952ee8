// The one list of wrapped entry points: X(symbol, Checked or Tracked, decoder). Each family's
// decoders are in intercept/api, in a file that ends by exporting its family.
#pragma once

#include "intercept/abi/arrays.h"
#include "intercept/abi/launches.h"
#include "report/log/records.h"
#include "validators/ordering/ordering.h"
#include "validators/submit/transfers.h"

// clang-format off
#define HIPCHECK_ALLOCATION_ENTRY_POINTS(X) \
  X(hipMalloc, Checked, allocate_device) \
  X(hipExtMallocWithFlags, Checked, allocate_with_flags) \
  X(hipMallocPitch, Checked, allocate_pitched) \
  X(hipMemAllocPitch, Checked, allocate_pitched_elements) \
  X(hipMalloc3D, Checked, allocate_3d) \
  X(hipHostMalloc, Checked, allocate_pinned_with_flags) \
  X(hipHostAlloc, Checked, allocate_pinned_with_flags) \
  X(hipMallocHost, Checked, allocate_pinned) \
  X(hipMemAllocHost, Checked, allocate_pinned) \
  X(hipMallocManaged, Checked, allocate_managed) \
  X(hipMallocAsync, Checked, allocate_async) \
  X(hipMallocFromPoolAsync, Checked, allocate_from_pool) \
  X(hipFree, Checked, free_device) \
  X(hipHostFree, Checked, free_pinned) \
  X(hipFreeHost, Checked, free_pinned) \
  X(hipFreeAsync, Checked, free_async) \
  X(hipHostRegister, Checked, register_host) \
  X(hipHostUnregister, Checked, unregister_host) \
  X(hipHostGetDevicePointer, Tracked, get_device_pointer)

#define HIPCHECK_COPY_1D_ENTRY_POINTS(X) \
  X(hipMemcpy, Checked, copy) \
  X(hipMemcpy_spt, Checked, copy) \
  X(hipMemcpyWithStream, Checked, copy_on<Blocking::kSync>) \
  X(hipMemcpyAsync, Checked, copy_on<Blocking::kAsync>) \
  X(hipMemcpyAsync_spt, Checked, copy_on<Blocking::kAsync>) \
  X(hipMemcpyHtoD, Checked, copy_typed<hip::kHostToDevice>) \
  X(hipMemcpyDtoH, Checked, copy_typed<hip::kDeviceToHost>) \
  X(hipMemcpyDtoD, Checked, copy_typed<hip::kDeviceToDevice>) \
  X(hipMemcpyHtoDAsync, Checked, copy_typed_async<hip::kHostToDevice>) \
  X(hipMemcpyDtoHAsync, Checked, copy_typed_async<hip::kDeviceToHost>) \
  X(hipMemcpyDtoDAsync, Checked, copy_typed_async<hip::kDeviceToDevice>) \
  X(hipMemcpyPeer, Checked, copy_peer) \
  X(hipMemcpyPeerAsync, Checked, copy_peer_async)

#define HIPCHECK_COPY_2D_3D_ENTRY_POINTS(X) \
  X(hipMemcpy2D, Checked, copy_2d) \
  X(hipMemcpy2D_spt, Checked, copy_2d) \
  X(hipMemcpy2DAsync, Checked, copy_2d_async) \
  X(hipMemcpy2DAsync_spt, Checked, copy_2d_async) \
  X(hipMemcpyParam2D, Checked, copy_described<hip::Memcpy2D>) \
  X(hipDrvMemcpy2DUnaligned, Checked, copy_described<hip::Memcpy2D>) \
  X(hipMemcpyParam2DAsync, Checked, copy_described_async<hip::Memcpy2D>) \
  X(hipMemcpy3D, Checked, copy_described<hip::Memcpy3DParms>) \
  X(hipMemcpy3D_spt, Checked, copy_described<hip::Memcpy3DParms>) \
  X(hipMemcpy3DAsync, Checked, copy_described_async<hip::Memcpy3DParms>) \
  X(hipMemcpy3DAsync_spt, Checked, copy_described_async<hip::Memcpy3DParms>) \
  X(hipDrvMemcpy3D, Checked, copy_described<AnyDrvMemcpy3D>) \
  X(hipDrvMemcpy3DAsync, Checked, copy_described_async<AnyDrvMemcpy3D>)

#define HIPCHECK_ARRAY_ENTRY_POINTS(X) \
  X(hipMallocArray, Checked, allocate_array) \
  X(hipMalloc3DArray, Checked, allocate_3d_array) \
  X(hipArrayCreate, Checked, create_2d_array) \
  X(hipArray3DCreate, Checked, create_3d_array) \
  X(hipFreeArray, Checked, free_array) \
  X(hipArrayDestroy, Checked, free_array) \
  X(hipArrayGetDescriptor, Checked, describe_array) \
  X(hipArray3DGetDescriptor, Checked, describe_array) \
  X(hipGetChannelDesc, Checked, describe_array) \
  X(hipArrayGetInfo, Checked, get_array_info) \
  X(hipMallocMipmappedArray, Checked, allocate_mipmap) \
  X(hipMipmappedArrayCreate, Checked, create_mipmap) \
  X(hipFreeMipmappedArray, Checked, free_mipmap) \
  X(hipMipmappedArrayDestroy, Checked, free_mipmap) \
  X(hipGetMipmappedArrayLevel, Checked, get_level) \
  X(hipMipmappedArrayGetLevel, Checked, get_level) \
  X(hipMipmappedArrayGetMemoryRequirements, Checked, get_mipmap_requirements)

#define HIPCHECK_COPY_ARRAY_ENTRY_POINTS(X) \
  X(hipMemcpy2DToArray, Checked, copy_2d_to_array) \
  X(hipMemcpy2DToArray_spt, Checked, copy_2d_to_array) \
  X(hipMemcpy2DToArrayAsync, Checked, copy_2d_to_array_on<Blocking::kAsync>) \
  X(hipMemcpy2DToArrayAsync_spt, Checked, copy_2d_to_array_on<Blocking::kAsync>) \
  X(hipMemcpy2DFromArray, Checked, copy_2d_from_array) \
  X(hipMemcpy2DFromArray_spt, Checked, copy_2d_from_array) \
  X(hipMemcpy2DFromArrayAsync, Checked, copy_2d_from_array_on<Blocking::kAsync>) \
  X(hipMemcpy2DFromArrayAsync_spt, Checked, copy_2d_from_array_on<Blocking::kAsync>) \
  X(hipMemcpy2DArrayToArray, Checked, copy_2d_between_arrays) \
  X(hipMemcpyToArray, Checked, copy_to_array) \
  X(hipMemcpyFromArray, Checked, copy_from_array) \
  X(hipMemcpyFromArray_spt, Checked, copy_from_array) \
  X(hipMemcpyHtoA, Checked, copy_row_in<Side::kHost>) \
  X(hipMemcpyDtoA, Checked, copy_row_in<Side::kDevice>) \
  X(hipMemcpyHtoAAsync, Checked, copy_row_in_on<Side::kHost, Blocking::kAsync>) \
  X(hipMemcpyAtoH, Checked, copy_row_out<Side::kHost>) \
  X(hipMemcpyAtoD, Checked, copy_row_out<Side::kDevice>) \
  X(hipMemcpyAtoHAsync, Checked, copy_row_out_on<Side::kHost, Blocking::kAsync>) \
  X(hipMemcpyAtoA, Checked, copy_row_between_arrays)

#define HIPCHECK_COPY_BATCH_ENTRY_POINTS(X) \
  X(hipMemcpyBatchAsync, Checked, copy_batch) \
  X(hipMemcpyWithAttributesAsync, Checked, copy_with_attributes) \
  X(hipMemcpy3DBatchAsync, Checked, copy_3d_batch) \
  X(hipMemcpy3DWithAttributesAsync, Checked, copy_3d_with_attributes) \
  X(hipMemcpy3DPeer, Checked, copy_3d_peer) \
  X(hipMemcpy3DPeerAsync, Checked, copy_3d_peer_on<Blocking::kPeerAsync>)

#define HIPCHECK_TEXTURE_ENTRY_POINTS(X) \
  X(hipCreateTextureObject, Checked, create_texture<hip::ChannelFormatDesc>) \
  X(hipTexObjectCreate, Checked, create_texture<hip::DriverFormat>) \
  X(hipDestroyTextureObject, Checked, destroy_view<BlockKind::kTexture>) \
  X(hipTexObjectDestroy, Checked, destroy_view<BlockKind::kTexture>) \
  X(hipGetTextureObjectResourceDesc, Checked, describe_texture) \
  X(hipGetTextureObjectResourceViewDesc, Checked, describe_texture) \
  X(hipGetTextureObjectTextureDesc, Checked, describe_texture) \
  X(hipTexObjectGetResourceDesc, Checked, describe_texture) \
  X(hipTexObjectGetResourceViewDesc, Checked, describe_texture) \
  X(hipTexObjectGetTextureDesc, Checked, describe_texture) \
  X(hipCreateSurfaceObject, Checked, create_surface) \
  X(_Z22hipCreateSurfaceObjectPP13__hip_surfacePK15hipResourceDesc, Checked, create_surface) \
  X(hipDestroySurfaceObject, Checked, destroy_view<BlockKind::kSurface>) \
  X(_Z23hipDestroySurfaceObjectP13__hip_surface, Checked, destroy_view<BlockKind::kSurface>) \
  X(hipBindTexture, Checked, bind_line) \
  X(hipBindTexture2D, Checked, bind_rows) \
  X(hipBindTextureToArray, Checked, bind_array<ResourceType::kArray>) \
  X(hipBindTextureToMipmappedArray, Checked, bind_array<ResourceType::kMipmappedArray>) \
  X(hipUnbindTexture, Checked, unbind) \
  X(hipTexRefSetAddress, Checked, set_line) \
  X(hipTexRefSetAddress2D, Checked, set_rows) \
  X(hipTexRefSetArray, Checked, set_array<ResourceType::kArray>) \
  X(hipTexRefSetMipmappedArray, Checked, set_array<ResourceType::kMipmappedArray>) \
  X(hipTexRefSetFormat, Checked, set_format) \
  X(hipTexRefGetAddress, Checked, query_reference) \
  X(hipTexRefGetArray, Checked, query_reference) \
  X(hipTexRefGetMipMappedArray, Checked, query_reference) \
  X(hipGetTextureAlignmentOffset, Checked, query_reference) \
  X(hipGetTextureReference, Checked, query_reference) \
  X(hipTexRefGetFormat, Checked, get_format) \
  X(hipModuleGetTexRef, Checked, find_reference)

#define HIPCHECK_POOL_ENTRY_POINTS(X) \
  X(hipMemPoolCreate, Checked, create_pool) \
  X(hipMemPoolDestroy, Checked, destroy_pool) \
  X(hipDeviceGetDefaultMemPool, Checked, get_device_pool) \
  X(hipDeviceGetMemPool, Checked, get_device_pool) \
  X(hipMemGetDefaultMemPool, Checked, get_location_pool) \
  X(hipMemGetMemPool, Checked, get_location_pool) \
  X(hipDeviceSetMemPool, Checked, set_device_pool) \
  X(hipMemSetMemPool, Checked, set_location_pool) \
  X(hipMemPoolTrimTo, Checked, trim_pool) \
  X(hipMemPoolGetAttribute, Checked, use_pool_attribute) \
  X(hipMemPoolSetAttribute, Checked, use_pool_attribute) \
  X(hipMemPoolSetAccess, Checked, set_pool_access) \
  X(hipMemPoolGetAccess, Checked, get_pool_access) \
  X(hipMemPoolExportToShareableHandle, Checked, export_pool) \
  X(hipMemPoolImportFromShareableHandle, Checked, import_pool)

#define HIPCHECK_VIRTUAL_MEMORY_ENTRY_POINTS(X) \
  X(hipMemAddressReserve, Checked, reserve_addresses) \
  X(hipMemAddressFree, Checked, free_addresses) \
  X(hipMemCreate, Checked, create_physical) \
  X(hipMemRelease, Checked, release_physical) \
  X(hipMemRetainAllocationHandle, Checked, retain_handle) \
  X(hipMemMap, Checked, map) \
  X(hipMemUnmap, Checked, unmap) \
  X(hipMemSetAccess, Checked, set_access) \
  X(hipMemGetAccess, Checked, get_access) \
  X(hipMemGetAllocationGranularity, Checked, get_granularity) \
  X(hipMemGetAllocationPropertiesFromHandle, Checked, get_properties) \
  X(hipMemExportToShareableHandle, Checked, export_physical) \
  X(hipMemImportFromShareableHandle, Checked, import_physical) \
  X(hipMemMapArrayAsync, Tracked, map_arrays)

#define HIPCHECK_SHARED_MEMORY_ENTRY_POINTS(X) \
  X(hipIpcGetMemHandle, Checked, export_handle) \
  X(hipMemPoolExportPointer, Checked, export_memory) \
  X(hipMemGetHandleForAddressRange, Checked, export_address_range) \
  X(hipIpcOpenMemHandle, Checked, open_memory) \
  X(hipIpcCloseMemHandle, Checked, close_memory) \
  X(hipMemPoolImportPointer, Checked, import_pool_memory)

#define HIPCHECK_EXTERNAL_MEMORY_ENTRY_POINTS(X) \
  X(hipImportExternalMemory, Checked, import_external) \
  X(hipDestroyExternalMemory, Checked, destroy_external) \
  X(hipExternalMemoryGetMappedBuffer, Checked, map_external_buffer) \
  X(hipExternalMemoryGetMappedMipmappedArray, Checked, map_external_mipmap) \
  X(hipGraphicsGLRegisterBuffer, Tracked, register_buffer) \
  X(hipGraphicsGLRegisterImage, Tracked, register_image) \
  X(hipGraphicsUnregisterResource, Checked, unregister_resource) \
  X(hipGraphicsMapResources, Checked, hand_over_resources<Wait::kNone>) \
  X(hipGraphicsUnmapResources, Checked, hand_over_resources<Wait::kIncidental>) \
  X(hipGraphicsResourceGetMappedPointer, Checked, get_resource_buffer) \
  X(hipGraphicsSubResourceGetMappedArray, Checked, get_resource_array)

#define HIPCHECK_ADVICE_ENTRY_POINTS(X) \
  X(hipMemAdvise, Checked, advise) \
  X(hipMemAdvise_v2, Checked, advise_location) \
  X(hipMemPrefetchAsync, Checked, prefetch) \
  X(hipMemPrefetchAsync_v2, Checked, prefetch_to_location) \
  X(hipMemPrefetchBatchAsync, Checked, prefetch_batch) \
  X(hipMemDiscardAndPrefetchBatchAsync, Checked, prefetch_batch) \
  X(hipDrvMemDiscardAndPrefetchBatchAsync, Checked, prefetch_batch) \
  X(hipMemDiscardBatchAsync, Checked, discard_batch) \
  X(hipDrvMemDiscardBatchAsync, Checked, discard_batch) \
  X(hipStreamAttachMemAsync, Checked, attach) \
  X(hipMemRangeGetAttribute, Checked, get_range_attribute) \
  X(hipMemRangeGetAttributes, Checked, get_range_attributes) \
  X(hipPointerGetAttributes, Checked, probe_pointer) \
  X(hipHostGetFlags, Checked, probe_pointer) \
  X(hipPointerGetAttribute, Checked, probe_attribute) \
  X(hipDrvPointerGetAttributes, Checked, probe_attributes) \
  X(hipMemPtrGetInfo, Checked, probe_size) \
  X(hipMemGetAddressRange, Checked, probe_range) \
  X(hipMemGetInfo, Checked, get_free_memory) \
  X(hipPointerSetAttribute, Checked, set_pointer_attribute)

#define HIPCHECK_FILL_ENTRY_POINTS(X) \
  X(hipMemset, Checked, fill<kBytes>) \
  X(hipMemset_spt, Checked, fill<kBytes>) \
  X(hipMemsetAsync, Checked, fill_async<kBytes>) \
  X(hipMemsetAsync_spt, Checked, fill_async<kBytes>) \
  X(hipMemsetD8, Checked, fill<kD8>) \
  X(hipMemsetD16, Checked, fill<kD16>) \
  X(hipMemsetD32, Checked, fill<kD32>) \
  X(hipMemsetD8Async, Checked, fill_async<kD8>) \
  X(hipMemsetD16Async, Checked, fill_async<kD16>) \
  X(hipMemsetD32Async, Checked, fill_async<kD32>) \
  X(hipMemset2D, Checked, fill_2d<Api::hipMemset2DAsync>) \
  X(hipMemset2D_spt, Checked, fill_2d<Api::hipMemset2DAsync>) \
  X(hipMemset2DAsync, Checked, fill_2d_async) \
  X(hipMemset2DAsync_spt, Checked, fill_2d_async) \
  X(hipMemsetD2D8, Checked, fill_2d<Api::hipMemsetD2D8Async>) \
  X(hipMemsetD2D16, Checked, fill_2d<Api::hipMemsetD2D16Async>) \
  X(hipMemsetD2D32, Checked, fill_2d<Api::hipMemsetD2D32Async>) \
  X(hipMemsetD2D8Async, Checked, fill_2d_async) \
  X(hipMemsetD2D16Async, Checked, fill_2d_async) \
  X(hipMemsetD2D32Async, Checked, fill_2d_async) \
  X(hipMemset3D, Checked, fill_3d) \
  X(hipMemset3D_spt, Checked, fill_3d) \
  X(hipMemset3DAsync, Checked, fill_3d_async) \
  X(hipMemset3DAsync_spt, Checked, fill_3d_async)

#define HIPCHECK_STREAM_ENTRY_POINTS(X) \
  X(hipStreamCreate, Tracked, create_stream) \
  X(hipStreamCreateWithFlags, Tracked, create_stream_with_flags) \
  X(hipStreamCreateWithPriority, Tracked, create_stream_with_priority) \
  X(hipExtStreamCreateWithCUMask, Tracked, create_masked_stream) \
  X(hipExecutionCtxStreamCreate, Tracked, create_context_stream) \
  X(hipStreamDestroy, Checked, destroy_stream) \
  X(hipStreamSynchronize, Checked, wait_for_stream) \
  X(hipStreamSynchronize_spt, Checked, wait_for_stream) \
  X(hipStreamQuery, Checked, wait_for_stream) \
  X(hipStreamQuery_spt, Checked, wait_for_stream) \
  X(hipStreamGetFlags, Checked, query_stream) \
  X(hipStreamGetFlags_spt, Checked, query_stream) \
  X(hipStreamGetDevice, Checked, query_stream) \
  X(hipStreamGetId, Checked, query_stream) \
  X(hipStreamAddCallback, Checked, add_callback) \
  X(hipStreamAddCallback_spt, Checked, add_callback) \
  X(hipLaunchHostFunc, Checked, launch_host_function) \
  X(hipLaunchHostFunc_spt, Checked, launch_host_function)

#define HIPCHECK_EVENT_ENTRY_POINTS(X) \
  X(hipEventCreate, Tracked, create_event) \
  X(hipEventCreateWithFlags, Tracked, create_event_with_flags) \
  X(hipIpcOpenEventHandle, Tracked, open_event) \
  X(hipEventDestroy, Checked, destroy_event) \
  X(hipEventRecord, Checked, record) \
  X(hipEventRecord_spt, Checked, record) \
  X(hipEventRecordWithFlags, Checked, record_with_flags) \
  X(hipStreamWaitEvent, Checked, make_stream_wait) \
  X(hipStreamWaitEvent_spt, Checked, make_stream_wait) \
  X(hipEventSynchronize, Checked, wait_on_host) \
  X(hipEventQuery, Checked, wait_on_host) \
  X(hipEventElapsedTime, Checked, measure_time) \
  X(hipExecutionCtxRecordEvent, Tracked, record_in_context) \
  X(hipExecutionCtxWaitEvent, Tracked, make_context_wait)

#define HIPCHECK_GRAPH_ENTRY_POINTS(X) \
  X(hipStreamBeginCapture, Checked, begin_new_graph) \
  X(hipStreamBeginCapture_spt, Checked, begin_new_graph) \
  X(hipStreamBeginCaptureToGraph, Checked, begin_in_graph) \
  X(hipStreamEndCapture, Checked, end_capture_on) \
  X(hipStreamEndCapture_spt, Checked, end_capture_on) \
  X(hipGraphClone, Tracked, clone_graph) \
  X(hipGraphDestroy, Tracked, destroy_graph) \
  X(hipGraphDestroyNode, Tracked, remove_node) \
  X(hipGraphInstantiate, Tracked, instantiate) \
  X(hipGraphInstantiateWithFlags, Tracked, instantiate) \
  X(hipGraphInstantiateWithParams, Tracked, instantiate) \
  X(hipGraphExecUpdate, Checked, update) \
  X(hipGraphNodeSetEnabled, Checked, set_enabled) \
  X(hipGraphUpload, Checked, upload) \
  X(hipGraphLaunch, Checked, launch_graph) \
  X(hipGraphLaunch_spt, Checked, launch_graph) \
  X(hipGraphExecDestroy, Checked, destroy_executable)

#define HIPCHECK_GRAPH_NODE_ENTRY_POINTS(X) \
  X(hipGraphAddMemcpyNode, Checked, Copy3DNode::add) \
  X(hipGraphMemcpyNodeSetParams, Checked, Copy3DNode::set) \
  X(hipGraphExecMemcpyNodeSetParams, Checked, Copy3DNode::set_in_executable) \
  X(hipGraphAddMemcpyNode1D, Checked, Copy1DNode::add) \
  X(hipGraphMemcpyNodeSetParams1D, Checked, Copy1DNode::set) \
  X(hipGraphExecMemcpyNodeSetParams1D, Checked, Copy1DNode::set_in_executable) \
  X(hipGraphAddMemcpyNodeToSymbol, Checked, ToSymbolNode::add) \
  X(hipGraphMemcpyNodeSetParamsToSymbol, Checked, ToSymbolNode::set) \
  X(hipGraphExecMemcpyNodeSetParamsToSymbol, Checked, ToSymbolNode::set_in_executable) \
  X(hipGraphAddMemcpyNodeFromSymbol, Checked, FromSymbolNode::add) \
  X(hipGraphMemcpyNodeSetParamsFromSymbol, Checked, FromSymbolNode::set) \
  X(hipGraphExecMemcpyNodeSetParamsFromSymbol, Checked, FromSymbolNode::set_in_executable) \
  X(hipDrvGraphAddMemcpyNode, Checked, ContextCopyNode::add) \
  X(hipDrvGraphExecMemcpyNodeSetParams, Checked, ContextCopyNode::set_in_executable) \
  X(hipDrvGraphMemcpyNodeSetParams, Checked, DriverCopyNode::set) \
  X(hipDrvGraphAddMemsetNode, Checked, DriverFillNode::add) \
  X(hipDrvGraphExecMemsetNodeSetParams, Checked, DriverFillNode::set_in_executable) \
  X(hipGraphAddMemsetNode, Checked, FillNode::add) \
  X(hipGraphMemsetNodeSetParams, Checked, FillNode::set) \
  X(hipGraphExecMemsetNodeSetParams, Checked, FillNode::set_in_executable) \
  X(hipGraphAddKernelNode, Checked, KernelNode::add) \
  X(hipGraphKernelNodeSetParams, Checked, KernelNode::set) \
  X(hipGraphExecKernelNodeSetParams, Checked, KernelNode::set_in_executable) \
  X(hipGraphAddHostNode, Checked, HostNode::add) \
  X(hipGraphHostNodeSetParams, Checked, HostNode::set) \
  X(hipGraphExecHostNodeSetParams, Checked, HostNode::set_in_executable) \
  X(hipGraphAddBatchMemOpNode, Checked, BatchNode::add) \
  X(hipGraphBatchMemOpNodeSetParams, Checked, BatchNode::set) \
  X(hipGraphExecBatchMemOpNodeSetParams, Checked, BatchNode::set_in_executable) \
  X(hipGraphAddNode, Checked, AnyNode::add) \
  X(hipGraphNodeSetParams, Checked, AnyNode::set) \
  X(hipGraphExecNodeSetParams, Checked, AnyNode::set_in_executable) \
  X(hipGraphAddChildGraphNode, Checked, ChildNode::add) \
  X(hipGraphExecChildGraphNodeSetParams, Checked, ChildNode::set_in_executable) \
  X(hipGraphAddEventRecordNode, Checked, RecordNode::add) \
  X(hipGraphEventRecordNodeSetEvent, Checked, RecordNode::set) \
  X(hipGraphExecEventRecordNodeSetEvent, Checked, RecordNode::set_in_executable) \
  X(hipGraphAddEventWaitNode, Checked, WaitNode::add) \
  X(hipGraphEventWaitNodeSetEvent, Checked, WaitNode::set) \
  X(hipGraphExecEventWaitNodeSetEvent, Checked, WaitNode::set_in_executable) \
  X(hipGraphAddMemAllocNode, Checked, AllocationNode::add) \
  X(hipGraphAddMemFreeNode, Checked, FreeNode::add) \
  X(hipDrvGraphAddMemFreeNode, Checked, FreeNode::add) \
  X(hipGraphAddExternalSemaphoresSignalNode, Tracked, SemaphoreSignalNode::add) \
  X(hipGraphAddExternalSemaphoresWaitNode, Tracked, SemaphoreWaitNode::add) \
  X(hipGraphHostNodeGetParams, Tracked, get_host_node)

#define HIPCHECK_STREAM_VALUE_ENTRY_POINTS(X) \
  X(hipStreamWriteValue32, Checked, write_value<uint32_t>) \
  X(hipStreamWriteValue64, Checked, write_value<uint64_t>) \
  X(hipStreamWaitValue32, Checked, wait_for_value<uint32_t>) \
  X(hipStreamWaitValue64, Checked, wait_for_value<uint64_t>) \
  X(hipStreamBatchMemOp, Checked, batch_operations) \
  X(hipSignalExternalSemaphoresAsync, Tracked, use_semaphores<HiddenSync::kSignal>) \
  X(hipWaitExternalSemaphoresAsync, Tracked, use_semaphores<HiddenSync::kGate>)

#define HIPCHECK_DEVICE_ENTRY_POINTS(X) \
  X(hipInit, Tracked, initialise) \
  X(hipSetDevice, Tracked, set_device) \
  X(hipSetValidDevices, Tracked, change_device) \
  X(hipCtxCreate, Tracked, change_device) \
  X(hipCtxDestroy, Tracked, change_device) \
  X(hipCtxSetCurrent, Tracked, change_device) \
  X(hipCtxPushCurrent, Tracked, change_device) \
  X(hipCtxPopCurrent, Tracked, change_device) \
  X(hipDeviceSynchronize, Tracked, wait_for_device) \
  X(hipCtxSynchronize, Tracked, wait_for_device) \
  X(hipExecutionCtxSynchronize, Tracked, wait_for_context) \
  X(hipDeviceEnablePeerAccess, Tracked, enable_peer) \
  X(hipDeviceDisablePeerAccess, Tracked, disable_peer) \
  X(hipDeviceReset, Tracked, reset_device)

#define HIPCHECK_LAUNCH_ENTRY_POINTS(X) \
  X(hipLaunchKernel, Checked, launch_stub<uint64_t>) \
  X(hipLaunchKernel_spt, Checked, launch_stub<uint64_t>) \
  X(hipLaunchCooperativeKernel, Checked, launch_stub<uint32_t>) \
  X(hipLaunchCooperativeKernel_spt, Checked, launch_stub<uint32_t>) \
  X(hipExtLaunchKernel, Checked, launch_stub_timed) \
  X(hipLaunchKernelExC, Checked, launch_configured<uint64_t>) \
  X(hipDrvLaunchKernelEx, Checked, launch_configured<uint32_t, const LaunchExtra*>) \
  X(hipModuleLaunchKernel, Checked, launch_function) \
  X(hipModuleLaunchCooperativeKernel, Checked, launch_function_cooperative) \
  X(hipExtModuleLaunchKernel, Checked, launch_threads<uint32_t>) \
  X(hipHccModuleLaunchKernel, Checked, launch_threads<>) \
  X(_Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j, Checked, launch_threads<uint32_t>) \
  X(_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_, Checked, launch_threads<>) \
  X(_ZN8hip_impl22hipLaunchKernelGGLImplEmRK4dim3S2_jP12ihipStream_tPPv, Checked, launch_for_macro) \
  X(hipLaunchCooperativeKernelMultiDevice, Checked, launch_on_devices<hip::LaunchParams>) \
  X(hipExtLaunchMultiKernelMultiDevice, Checked, launch_on_devices<hip::LaunchParams>) \
  X(hipModuleLaunchCooperativeKernelMultiDevice, Checked, launch_on_devices<hip::FunctionLaunchParams>) \
  X(hipConfigureCall, Tracked, configure) \
  X(hipSetupArgument, Tracked, add_argument) \
  X(hipLaunchByPtr, Checked, launch_as_configured)

#define HIPCHECK_MODULE_ENTRY_POINTS(X) \
  X(__hipRegisterFatBinary, Tracked, register_fat_binary) \
  X(__hipRegisterFunction, Tracked, register_function) \
  X(__hipRegisterVar, Tracked, register_variable) \
  X(__hipRegisterManagedVar, Tracked, register_managed) \
  X(__hipUnregisterFatBinary, Tracked, unregister_fat_binary) \
  X(hipModuleLoad, Tracked, load_file<>) \
  X(hipModuleLoadData, Tracked, load_image<>) \
  X(hipModuleLoadDataEx, Tracked, load_image<unsigned, void*, void*>) \
  X(hipModuleLoadFatBinary, Tracked, load_image<>) \
  X(hipModuleUnload, Tracked, unload) \
  X(hipModuleGetFunction, Tracked, get_function) \
  X(hipModuleEnumerateFunctions, Tracked, enumerate_module) \
  X(hipGetFuncBySymbol, Tracked, get_alias) \
  X(hipLibraryLoadData, Tracked, load_image<void*, void*, unsigned, void*, void*, unsigned>) \
  X(hipLibraryLoadFromFile, Tracked, load_file<void*, void*, unsigned, void*, void*, unsigned>) \
  X(hipLibraryUnload, Tracked, unload) \
  X(hipLibraryGetKernel, Tracked, get_function) \
  X(hipLibraryGetModule, Tracked, get_library_module) \
  X(hipLibraryEnumerateKernels, Tracked, enumerate_library) \
  X(hipKernelGetFunction, Tracked, get_alias)

#define HIPCHECK_SYMBOL_ENTRY_POINTS(X) \
  X(hipMemcpyToSymbol, Checked, copy<decode_copy_to_symbol>) \
  X(hipMemcpyToSymbol_spt, Checked, copy<decode_copy_to_symbol>) \
  X(hipMemcpyToSymbolAsync, Checked, copy_on<decode_copy_to_symbol, Blocking::kAsync>) \
  X(hipMemcpyToSymbolAsync_spt, Checked, copy_on<decode_copy_to_symbol, Blocking::kAsync>) \
  X(hipMemcpyFromSymbol, Checked, copy<decode_copy_from_symbol>) \
  X(hipMemcpyFromSymbol_spt, Checked, copy<decode_copy_from_symbol>) \
  X(hipMemcpyFromSymbolAsync, Checked, copy_on<decode_copy_from_symbol, Blocking::kAsync>) \
  X(hipMemcpyFromSymbolAsync_spt, Checked, copy_on<decode_copy_from_symbol, Blocking::kAsync>) \
  X(hipGetSymbolAddress, Checked, query_symbol) \
  X(hipGetSymbolSize, Checked, query_symbol) \
  X(hipModuleGetGlobal, Tracked, get_global<BlockKind::kSymbol>) \
  X(hipLibraryGetGlobal, Tracked, get_global<BlockKind::kSymbol>) \
  X(hipLibraryGetManaged, Tracked, get_global<BlockKind::kManaged>)

#define HIPCHECK_LOOKUP_ENTRY_POINTS(X) \
  X(hipGetProcAddress, Tracked, get_proc_address<Api::hipGetProcAddress>) \
  X(hipGetProcAddress_spt, Tracked, get_proc_address<Api::hipGetProcAddress_spt>) \
  X(hipGetDriverEntryPoint, Tracked, get_entry_point<Api::hipGetDriverEntryPoint>) \
  X(hipGetDriverEntryPoint_spt, Tracked, get_entry_point<Api::hipGetDriverEntryPoint_spt>)

#define HIPCHECK_ENTRY_POINTS(X) \
  HIPCHECK_LOOKUP_ENTRY_POINTS(X) \
  HIPCHECK_ALLOCATION_ENTRY_POINTS(X) \
  HIPCHECK_COPY_1D_ENTRY_POINTS(X) \
  HIPCHECK_COPY_2D_3D_ENTRY_POINTS(X) \
  HIPCHECK_ARRAY_ENTRY_POINTS(X) \
  HIPCHECK_COPY_ARRAY_ENTRY_POINTS(X) \
  HIPCHECK_COPY_BATCH_ENTRY_POINTS(X) \
  HIPCHECK_TEXTURE_ENTRY_POINTS(X) \
  HIPCHECK_POOL_ENTRY_POINTS(X) \
  HIPCHECK_VIRTUAL_MEMORY_ENTRY_POINTS(X) \
  HIPCHECK_SHARED_MEMORY_ENTRY_POINTS(X) \
  HIPCHECK_EXTERNAL_MEMORY_ENTRY_POINTS(X) \
  HIPCHECK_ADVICE_ENTRY_POINTS(X) \
  HIPCHECK_FILL_ENTRY_POINTS(X) \
  HIPCHECK_STREAM_ENTRY_POINTS(X) \
  HIPCHECK_EVENT_ENTRY_POINTS(X) \
  HIPCHECK_GRAPH_ENTRY_POINTS(X) \
  HIPCHECK_GRAPH_NODE_ENTRY_POINTS(X) \
  HIPCHECK_STREAM_VALUE_ENTRY_POINTS(X) \
  HIPCHECK_LAUNCH_ENTRY_POINTS(X) \
  HIPCHECK_MODULE_ENTRY_POINTS(X) \
  HIPCHECK_SYMBOL_ENTRY_POINTS(X) \
  HIPCHECK_DEVICE_ENTRY_POINTS(X)
// clang-format on
