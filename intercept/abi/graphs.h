// The parameters of graph nodes.
#pragma once
#include <cstdint>

#include "intercept/abi/copies.h"
#include "intercept/abi/launches.h"
#include "intercept/abi/stream_values.h"

namespace hipcheck::hip {

struct MemsetParams {
  Address dst;
  uint32_t element_size;
  uint64_t height, pitch;
  uint32_t value;
  uint64_t width;
};

// HIP_MEMSET_NODE_PARAMS, which the driver-style calls take before 7.0.
struct DrvMemsetParams {
  Address dst;
  uint64_t pitch;
  uint32_t value, element_size;
  uint64_t width, height;
};

using HostFunction = void (*)(void*);

struct HostNodeParams {
  HostFunction function;
  void* data;
};

struct MemAllocNodeParams {
  uint32_t allocation_type, handle_types, location_type;
  int device;
  uint64_t rest_of_pool_properties[9];
  const void* access;
  uint64_t access_count;
  uint64_t bytes;
  Address dptr;
};

struct BatchMemOpNodeParams {
  Handle context;
  unsigned count;
  const MemOp* operations;
  unsigned flags;
};

// hipGraphNodeParams
struct GraphNodeParams {
  // The numbering of HIP 5.3 and later; this struct is newer than that.
  enum class Type : uint32_t {
    kKernel,
    kMemcpy,
    kMemset,
    kHost,
    kGraph,
    kEmpty,
    kWaitEvent,
    kEventRecord,
    kSemaphoreSignal,
    kSemaphoreWait,
    kMemAlloc,
    kMemFree,
  };
  struct Memcpy {
    int flags_and_reserved[4];
    Memcpy3DParms copy;
  };

  Type type;
  int reserved[3];
  union {
    uint64_t words[30];
    KernelNodeParams kernel;
    Memcpy memcpy;
    MemsetParams memset;
    HostNodeParams host;
    MemAllocNodeParams alloc;
    Handle handle;  // a graph, an event, or the address to free
  };
};

}  // namespace hipcheck::hip
