// The descriptors of HIP 7's copies. No installable headers have them.
#pragma once
#include "intercept/abi/memory_objects.h"

namespace hipcheck::hip {

enum class SrcAccessOrder : uint32_t { kInvalid, kStream, kDuringCall, kAny };

// The flags that are only hints. The others swap the buffers or read the addresses from memory.
inline constexpr unsigned kCopyHints = 0x101;

struct MemcpyAttributes {
  SrcAccessOrder order;
  MemLocation src_hint, dst_hint;
  unsigned flags;
};

struct Memcpy3DOperand {
  enum Type : uint32_t { kPointer = 1, kArray };
  struct Rows {
    uint64_t length, per_layer;  // in elements; 0 means tightly packed
    MemLocation hint;
  };
  Type type;
  Address memory;  // or an array's handle
  union {
    Rows rows;
    Pos offset;
  };
};

struct Memcpy3DBatchOp {
  Memcpy3DOperand src, dst;
  Extent extent;
  SrcAccessOrder order;
  unsigned flags;
};

struct Memcpy3DPeerParms {
  Memcpy3DEnd src;
  int src_device;
  Memcpy3DEnd dst;
  int dst_device;
  Extent extent;
};

}  // namespace hipcheck::hip
