// Entry points that hipcheck knows and leaves alone: X(reason, symbols...).
#pragma once

// clang-format off
#define HIPCHECK_UNWRAPPED_ENTRY_POINTS(X) \
  X("Asks about a device, the runtime or a stream, and changes nothing.", \
    hipDeviceCanAccessPeer, hipDeviceGetAttribute, hipDeviceTotalMem, hipGetDevice, \
    hipGetDeviceProperties, hipGetDevicePropertiesR0000, hipGetDevicePropertiesR0600, \
    hipGetStreamDeviceId, hipRuntimeGetVersion) \
  X("Reads the last error, which hipcheck leaves as the program's own calls set it.", \
    hipExtGetLastError, hipGetLastError, hipPeekAtLastError) \
  X("Asks about a kernel or a module, and changes nothing.", \
    hipKernelGetLibrary, hipKernelGetName, hipKernelGetParamInfo, hipKernelNameRef, \
    hipKernelNameRefByPtr, hipLibraryGetKernelCount, hipModuleGetFunctionCount) \
  X("Asks about a graph or a capture, and changes nothing.", \
    hipDrvGraphMemcpyNodeGetParams, hipGraphBatchMemOpNodeGetParams, \
    hipGraphChildGraphNodeGetGraph, hipGraphEventRecordNodeGetEvent, \
    hipGraphEventWaitNodeGetEvent, hipGraphExecGetFlags, \
    hipGraphExternalSemaphoresSignalNodeGetParams, hipGraphExternalSemaphoresWaitNodeGetParams, \
    hipGraphGetEdges, hipGraphGetNodes, hipGraphGetRootNodes, hipGraphKernelNodeGetParams, \
    hipGraphMemAllocNodeGetParams, hipGraphMemFreeNodeGetParams, hipGraphMemcpyNodeGetParams, \
    hipGraphMemsetNodeGetParams, hipGraphNodeFindInClone, hipGraphNodeGetDependencies, \
    hipGraphNodeGetDependentNodes, hipGraphNodeGetEnabled, hipGraphNodeGetType, \
    hipStreamGetCaptureInfo, hipStreamGetCaptureInfo_spt, hipStreamGetCaptureInfo_v2, \
    hipStreamGetCaptureInfo_v2_spt, hipStreamIsCapturing, hipStreamIsCapturing_spt) \
  X("Changes only a graph's shape, which hipcheck reads from the runtime.", \
    hipGraphAddDependencies, hipGraphAddEmptyNode, hipGraphCreate, hipGraphRemoveDependencies, \
    hipStreamUpdateCaptureDependencies) \
  X("Decides only which calls the runtime refuses during a capture.", \
    hipThreadExchangeStreamCaptureMode) \
  X("Concerns a semaphore or an event as an object. Waits and signals are wrapped.", \
    hipDestroyExternalSemaphore, hipImportExternalSemaphore, hipIpcGetEventHandle, \
    hipGraphExecExternalSemaphoresSignalNodeSetParams, \
    hipGraphExecExternalSemaphoresWaitNodeSetParams, \
    hipGraphExternalSemaphoresSignalNodeSetParams, hipGraphExternalSemaphoresWaitNodeSetParams) \
  X("Concerns the runtime's cache of graph memory, not a live allocation.", \
    hipDeviceGetGraphMemAttribute, hipDeviceGraphMemTrim, hipDeviceSetGraphMemAttribute) \
  X("Concerns a context or a limit, and takes and yields no memory.", \
    hipDeviceGetExecutionCtx, hipDeviceSetLimit, hipExecutionCtxDestroy, \
    hipExecutionCtxGetDevice, hipGreenCtxCreate, hipInitDevice) \
  X("Concerns on-chip shared memory.", \
    hipCtxGetSharedMemConfig, hipCtxSetSharedMemConfig, hipDeviceGetSharedMemConfig, \
    hipDeviceSetSharedMemConfig, hipFuncSetSharedMemConfig) \
  X("Exists for CUDA's sake; in HIP 6.3 it changes no memory and no access to it.", \
    hipCtxDisablePeerAccess, hipCtxEnablePeerAccess, hipDevicePrimaryCtxRelease, \
    hipDevicePrimaryCtxReset, hipDevicePrimaryCtxRetain) \
  X("Hands a launch's shape to its stub. The launch itself is wrapped.", \
    __hipPopCallConfiguration, __hipPushCallConfiguration) \
  X("Declares a texture or surface reference, which has no memory until it is bound.", \
    __hipRegisterSurface, __hipRegisterTexture) \
  X("Seen only on HIP's development branches, and not decoded. Its calls pass unchecked.", \
    hipArrayGetSparseProperties, hipDeviceFlushGPUDirectRDMAWrites, hipExtMemcpyBatchAsync, \
    hipStreamBeginRecaptureToGraph)
// clang-format on
