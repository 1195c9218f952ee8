// Images. Every layout is linear, including the one HSA calls opaque.
#pragma once
#include "tests/device/common.h"

namespace softhsa {

// HIP copies 48 bytes from the address in an image handle into each texture or surface object.
struct Image {
  Pitched pixels;
  size_t pixel_bytes;
  uint32_t width, rows, slices;  // layers are rows in a 1D array and slices in a 2D array
  uint32_t unused;

  Pitched at(size_t x, size_t y, size_t z) const { return pixels.at(x * pixel_bytes, y, z); }
};
static_assert(sizeof(Image) == 48);

}  // namespace softhsa
