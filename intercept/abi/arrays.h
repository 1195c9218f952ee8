// The descriptors of arrays, and of textures and surfaces over them.
#pragma once
#include <array>
#include <cstdint>

#include "intercept/abi/copies.h"

namespace hipcheck::hip {

struct ChannelFormatDesc {
  enum Kind : uint32_t { kSigned, kUnsigned, kFloat };
  std::array<int, 4> bits;
  Kind kind;
};

enum class ArrayFormat : uint32_t {
  kUnsigned8 = 0x01,
  kUnsigned16,
  kUnsigned32,
  kSigned8 = 0x08,
  kSigned16,
  kSigned32,
  kHalf = 0x10,
  kFloat = 0x20,
};

// Two fields that the driver-style descriptors all have side by side.
struct DriverFormat {
  ArrayFormat format;
  unsigned channels;
};

inline constexpr unsigned kArrayLayered = 1;
inline constexpr unsigned kArraySurfaceLoadStore = 2;
inline constexpr unsigned kArrayCubemap = 4;
inline constexpr unsigned kArrayTextureGather = 8;

// HIP_ARRAY_DESCRIPTOR
struct ArrayDescriptor {
  uint64_t width, height;
  DriverFormat format;
};

// HIP_ARRAY3D_DESCRIPTOR
struct Array3DDescriptor {
  Extent extent;
  DriverFormat format;
  unsigned flags;
};

enum class ResourceType : uint32_t { kArray, kMipmappedArray, kLinear, kPitch2D };

// hipResourceDesc, or with DriverFormat the start of HIP_RESOURCE_DESC.
template <class Format>
struct ResourceDesc {
  ResourceType type;
  Address memory;  // or an array's handle
  Format format;
  uint64_t width;  // of linear memory, its size in bytes
  uint64_t height, pitch;
};

inline constexpr unsigned kOverrideTextureFormat = 1;

}  // namespace hipcheck::hip
