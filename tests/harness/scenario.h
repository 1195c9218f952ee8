// The one header that a file in tests/scenarios includes. See docs/internals/testing.md.
#pragma once
#include <hip/hip_runtime_api.h>
#include <hip/hip_version.h>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "tests/harness/scenario_core.h"

#ifdef __HIP__
#include "tests/device/twin.h"
#endif

namespace hipcheck::scenario {

// Owns a pointer or handle and converts to it.
template <class Handle, auto Destroy>
class Owner {
 public:
  Owner() = default;
  Owner(const Owner&) = delete;
  Owner& operator=(const Owner&) = delete;
  ~Owner() {
    if (handle_) OK(Destroy(handle_));
  }

  operator Handle() const { return handle_; }
  Handle get() const { return handle_; }

  // For a scenario that destroys it by hand.
  Handle release() {
    Handle handle = handle_;
    handle_ = nullptr;
    return handle;
  }

 protected:
  Handle handle_ = nullptr;
};

// Zeroed device memory. The constructor synchronises the device, so that nothing is in flight.
template <class T = char>
struct DeviceBuffer : Owner<T*, hipFree> {
  explicit DeviceBuffer(size_t count) {
    OK(hipMalloc(reinterpret_cast<void**>(&this->handle_), count * sizeof(T)));
    OK(hipMemset(this->handle_, 0, count * sizeof(T)));
    OK(hipDeviceSynchronize());
  }
};

// Zeroed pinned memory.
template <class T = char>
struct PinnedBuffer : Owner<T*, hipHostFree> {
  explicit PinnedBuffer(size_t count) {
    OK(hipHostMalloc(reinterpret_cast<void**>(&this->handle_), count * sizeof(T), 0));
    std::memset(static_cast<void*>(this->handle_), 0, count * sizeof(T));
  }
};

inline hipError_t free_host_block(void* block) {
  std::free(block);
  return hipSuccess;
}

// Zeroed pageable memory from the heap.
template <class T = char>
struct HostBuffer : Owner<T*, free_host_block> {
  explicit HostBuffer(size_t count) {
    this->handle_ = static_cast<T*>(std::calloc(count, sizeof(T)));
  }
};

struct Stream : Owner<hipStream_t, hipStreamDestroy> {
  explicit Stream(unsigned flags = hipStreamNonBlocking) {
    OK(hipStreamCreateWithFlags(&handle_, flags));
  }
};

struct Event : Owner<hipEvent_t, hipEventDestroy> {
  explicit Event(unsigned flags = hipEventDefault) { OK(hipEventCreateWithFlags(&handle_, flags)); }
};

// The field was renamed in HIP 6.
inline hipMemoryType memory_type(const hipPointerAttribute_t& attributes) {
#if HIP_VERSION_MAJOR >= 6
  return attributes.type;
#else
  return attributes.memoryType;
#endif
}

// Called by main, which is built without HIP.
int device_count() {  // NOLINT(misc-definitions-in-headers): a program is one file
  int count = 0;
  OK(hipGetDeviceCount(&count));
  return count;
}

}  // namespace hipcheck::scenario

using namespace hipcheck::scenario;
