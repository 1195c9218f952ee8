#pragma once
#include "validators/context/runtime_queries.h"

namespace hipcheck {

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

}  // namespace hipcheck
