// The descriptors of pools, virtual memory, and memory shared with other processes and APIs.
#pragma once
#include <cstdint>

#include "intercept/abi/arrays.h"

namespace hipcheck::hip {

struct MemLocation {
  static constexpr int kDevice = 1;
  static constexpr int kLocalityDomain = 6;  // a part of the device in the low byte of `id`
  int type;
  int id;
};

inline constexpr int kCpuDeviceId = -1;
inline constexpr int kAllocationTypePinned = 1, kAllocationTypeManaged = 2,
                     kAllocationTypeUncached = 0x40000000;

// The start of hipMemPoolProps, and from 5.3 of hipMemAllocationProp.
struct AllocationProps {
  int type;
  int handle_types;
  MemLocation location;
};

// The start of hipMemAllocationProp in 5.2.
struct AllocationProps52 {
  unsigned char compression;
  MemLocation location;
  int handle_types;
  int type;
};

struct MemAccessDesc {
  enum Rights : uint32_t { kNone = 0, kRead = 1, kReadWrite = 3 };
  MemLocation location;
  Rights rights;
};

struct IpcMemHandle {
  char bytes[64];
};
inline constexpr unsigned kIpcLazyEnablePeerAccess = 1;  // 0 in 5.2

// Only the leading fields of the next two structs; later versions add padding.
struct ExternalMemoryHandleDesc {
  int type;
  uint64_t handle[2];
  uint64_t size;
  unsigned flags;
};
struct ExternalMemoryBufferDesc {
  uint64_t offset, size;
  unsigned flags;
};

struct ExternalMipmapDesc {
  uint64_t offset;
  ChannelFormatDesc format;
  Extent extent;
  unsigned flags, levels;
};

inline constexpr unsigned kAttachGlobal = 1, kAttachHost = 2, kAttachSingle = 4;
inline constexpr int kPointerAttributeSyncMemops = 6;
inline constexpr int kPointerAttributeRangeStart = 11;
inline constexpr int kPointerAttributeRangeSize = 12;

// For range checks: the last standard value of each enumeration, and the first AMD-specific one.
inline constexpr int kRangeAttributeAccessedBy = 3;
inline constexpr int kLastAdvice = 6, kLastRangeAttribute = 4, kLastPoolAttribute = 8;
inline constexpr int kFirstAmdAdvice = 100, kFirstAmdRangeAttribute = 100;

}  // namespace hipcheck::hip
