// Entry points that hipcheck knows and leaves alone: X(reason, symbols...).
#pragma once

// clang-format off
#define HIPCHECK_UNWRAPPED_ENTRY_POINTS(X) \
  X("It reads a graph node's parameters, which were checked when they were set.", \
    hipGraphMemcpyNodeGetParams, hipGraphMemsetNodeGetParams, hipGraphKernelNodeGetParams, \
    hipGraphMemAllocNodeGetParams, hipGraphMemFreeNodeGetParams, hipDrvGraphMemcpyNodeGetParams, \
    hipGraphBatchMemOpNodeGetParams, hipGraphEventRecordNodeGetEvent, \
    hipGraphEventWaitNodeGetEvent, hipGraphExecGetFlags, hipGraphNodeGetEnabled) \
  X("It reads or changes a graph's structure, which hipcheck asks the runtime for.", \
    hipGraphCreate, hipGraphAddEmptyNode, hipGraphAddDependencies, hipGraphRemoveDependencies, \
    hipGraphGetNodes, hipGraphGetRootNodes, hipGraphGetEdges, hipGraphNodeGetType, \
    hipGraphNodeGetDependencies, hipGraphNodeGetDependentNodes, hipGraphNodeFindInClone, \
    hipGraphChildGraphNodeGetGraph, hipStreamUpdateCaptureDependencies) \
  X("It reads the state of a capture, or sets how strict that is.", \
    hipStreamIsCapturing, hipStreamIsCapturing_spt, hipStreamGetCaptureInfo, \
    hipStreamGetCaptureInfo_spt, hipStreamGetCaptureInfo_v2, hipStreamGetCaptureInfo_v2_spt, \
    hipThreadExchangeStreamCaptureMode) \
  X("It concerns memory that the runtime keeps for graphs while no allocation uses it.", \
    hipDeviceGetGraphMemAttribute, hipDeviceSetGraphMemAttribute, hipDeviceGraphMemTrim) \
  X("Which semaphores a graph node uses makes no difference to the checks.", \
    hipGraphExternalSemaphoresSignalNodeGetParams, hipGraphExternalSemaphoresSignalNodeSetParams, \
    hipGraphExternalSemaphoresWaitNodeGetParams, hipGraphExternalSemaphoresWaitNodeSetParams, \
    hipGraphExecExternalSemaphoresSignalNodeSetParams, \
    hipGraphExecExternalSemaphoresWaitNodeSetParams) \
  X("It concerns on-chip shared memory or a device's capacity, not an allocation.", \
    hipCtxGetSharedMemConfig, hipCtxSetSharedMemConfig, hipDeviceGetSharedMemConfig, \
    hipDeviceSetSharedMemConfig, hipFuncSetSharedMemConfig, hipDeviceTotalMem) \
  X("An event counts as shared from its creation with hipEventInterprocess.", \
    hipIpcGetEventHandle) \
  X("A semaphore holds no memory. Waits for it and signals to it are tracked.", \
    hipImportExternalSemaphore, hipDestroyExternalSemaphore) \
  X("It was seen only on a development branch, and its arguments could not be confirmed.", \
    hipExtMemcpyBatchAsync, hipArrayGetSparseProperties)
// clang-format on
