#include "intercept/runtime/queries.h"

#include "intercept/runtime/last_error.h"
#include "validators/deep/guards.h"

namespace hipcheck {
namespace {

// hipDeviceAttribute_t, the same in all versions.
constexpr int hip_value_of(DeviceAttribute attribute) {
  using enum DeviceAttribute;
  switch (attribute) {
    case kPageableMemoryAccess:
      return 65;
    case kMaxArray1DWidth:
      return 39;
    case kMaxArray2DWidth:
      return 43;
    case kMaxArray2DHeight:
      return 44;
    case kMaxArray3DWidth:
      return 49;
    case kMaxArray3DHeight:
      return 50;
    case kMaxArray3DDepth:
      return 51;
    case kTextureAlignment:
      return 81;
    case kTexturePitchAlignment:
      return 82;
    case kMaxPitch:
      return 58;
    case kMaxThreadsPerBlock:
      return 56;
    case kMaxSharedBytesPerBlock:
      return 74;
    case kMaxSharedBytesPerMultiprocessor:
      return 10002;
    case kVirtualMemory:
      return 89;
  }
  return -1;
}

}  // namespace

constinit LoadedRuntime loaded_runtime;

int LoadedRuntime::version() { return runtime_version(); }

int LoadedRuntime::current_device() {
  int device = 0;
  OwnCalls()("hipGetDevice", &device);
  return device;
}

int LoadedRuntime::device_count() {
  int count = 0;
  OwnCalls()("hipGetDeviceCount", &count);
  return count;
}

std::optional<int> LoadedRuntime::attribute(int device, DeviceAttribute attribute) {
  int value = 0;
  if (OwnCalls()("hipDeviceGetAttribute", &value, hip_value_of(attribute), device) !=
      hip::kSuccess) {
    return std::nullopt;
  }
  return value;
}

bool LoadedRuntime::knows_memory(uint64_t address) {
  if (is_hidden(address)) return false;
  hip::Address base = 0;
  uint64_t size = 0;
  return OwnCalls()("hipMemGetAddressRange", &base, &size, address) == hip::kSuccess;
}

}  // namespace hipcheck
