// The common description of every copy and fill, 1D to 3D.
#pragma once
#include <cstdint>

#include "validators/geometry/region.h"

namespace hipcheck {

// Where the caller says that memory is.
enum class Side : uint8_t { kEither, kHost, kDevice };

// The arguments' names in HIP's API, for messages. Static storage.
struct EndpointNames {
  const char* memory;
  const char* pitch = nullptr;       // none in 1D
  const char* slice_rows = nullptr;  // none below 3D
};

struct ExtentNames {
  const char* width;
  const char* height = nullptr;
  const char* depth = nullptr;
};

struct Endpoint {
  const EndpointNames* names = nullptr;  // none for the source of a fill
  uint64_t address = 0;                  // or an array's handle
  Side side = Side::kEither;
  bool is_array = false;
  Layout layout;  // zeros mean tightly packed
  Position origin;
};

struct Transfer {
  Endpoint dst;
  Endpoint src;
  const ExtentNames* names = nullptr;
  Extent extent;      // the width is in multiples of `unit`
  uint32_t unit = 1;  // in bytes
  // As in hipMemcpy3D: if an end is an array, the width and that end's x are in array elements.
  bool counts_array_elements = false;
  bool rejects_zero_pitch = false;

  bool is_fill() const { return src.names == nullptr; }
  bool is_1d() const { return names->height == nullptr; }
};

}  // namespace hipcheck
