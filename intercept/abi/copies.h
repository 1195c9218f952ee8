// The descriptors of copies and fills.
#pragma once
#include <cstdint>

#include "intercept/abi/basics.h"

namespace hipcheck::hip {

enum CopyKind : uint32_t {
  kHostToHost,
  kHostToDevice,
  kDeviceToHost,
  kDeviceToDevice,
  kDefaultKind,
  kDeviceToDeviceNoCu = 1024,
};

// hipMemoryType was renumbered in 6.0.
enum class MemoryType5 : uint32_t { kHost, kDevice, kArray, kUnified, kManaged };
enum class MemoryType6 : uint32_t { kHost = 1, kDevice, kManaged, kArray = 10, kUnified };

struct Extent {
  uint64_t width, height, depth;
};

struct Pos {
  uint64_t x, y, z;
};

struct PitchedPtr {
  Address ptr;
  uint64_t pitch, xsize, ysize;
};

struct Memcpy3DEnd {
  Handle array;
  Pos pos;
  PitchedPtr ptr;
};

struct Memcpy3DParms {
  Memcpy3DEnd src, dst;
  Extent extent;
  CopyKind kind;
};

// hip_Memcpy2D
struct Memcpy2D {
  struct End {
    uint64_t x_in_bytes, y;
    uint32_t memory_type;
    Address host, device;
    Handle array;
    uint64_t pitch;
  } src, dst;
  uint64_t width_in_bytes, height;
};

// HIP_MEMCPY3D, whose numbers grew from 32 to 64 bits in 6.0.
template <class Number>
struct DrvMemcpy3D {
  struct End {
    Number x_in_bytes, y, z, lod;
    uint32_t memory_type;
    Address host, device;
    Handle array;
    Number pitch, height;
  } src, dst;
  Number width_in_bytes, height, depth;
};
using DrvMemcpy3D5 = DrvMemcpy3D<uint32_t>;
using DrvMemcpy3D6 = DrvMemcpy3D<uint64_t>;

}  // namespace hipcheck::hip
