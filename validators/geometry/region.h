// Overflow-checked geometry of the bytes that a copy or fill accesses.
#pragma once
#include <cstdint>
#include <optional>

namespace hipcheck {

struct Extent {
  uint64_t width = 0;  // in bytes, unless said otherwise
  uint64_t height = 1;
  uint64_t depth = 1;

  bool empty() const { return width == 0 || height == 0 || depth == 0; }
};

struct Position {
  uint64_t x = 0;  // in bytes, unless said otherwise
  uint64_t y = 0;
  uint64_t z = 0;
};

// How rows and slices are laid out in linear memory.
struct Layout {
  uint64_t pitch = 0;
  uint64_t slice_rows = 0;
};

// a x b + c, or nothing on overflow.
constexpr std::optional<uint64_t> multiply_add(uint64_t a, uint64_t b, uint64_t c = 0) {
  uint64_t result = 0;
  if (__builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)) {
    return std::nullopt;
  }
  return result;
}

// Whether `count` things from `offset` lie within `size`.
constexpr bool fits(uint64_t offset, uint64_t count, uint64_t size) {
  return offset <= size && count <= size - offset;
}

// The bytes from the start of memory to the end of the last row, which needs no padding.
// Nothing on overflow. The extent must not be empty.
inline std::optional<uint64_t> span_of(Position origin, Extent extent, Layout layout) {
  const auto last_slice = multiply_add(1, origin.z, extent.depth - 1);
  const auto last_row = multiply_add(1, origin.y, extent.height - 1);
  const auto row_end = multiply_add(1, origin.x, extent.width);
  if (!last_slice || !last_row || !row_end) return std::nullopt;
  const auto rows_before = multiply_add(*last_slice, layout.slice_rows, *last_row);
  return rows_before ? multiply_add(*rows_before, layout.pitch, *row_end) : std::nullopt;
}

// A strided 3D range of bytes. Its rows are neither adjacent nor overlapping.
struct Region {
  uint64_t base = 0;
  uint64_t width = 0;
  uint64_t pitch = 0;
  uint32_t rows = 1;
  uint32_t slices = 1;
  uint32_t slice_rows = 0;

  uint64_t end() const {
    return base + (uint64_t{slices - 1} * slice_rows + rows - 1) * pitch + width;
  }
  uint64_t bytes() const { return width * rows * slices; }
  bool operator==(const Region&) const = default;
};

// The extent must fit the layout, and its span must fit the address space. Returns nothing for 2^32
// or more rows or slices.
inline std::optional<Region> strided_region(uint64_t address, Position origin, Extent extent,
                                            Layout layout) {
  const uint64_t base =
      address + (origin.z * layout.slice_rows + origin.y) * layout.pitch + origin.x;
  if (extent.height == layout.slice_rows) {
    extent = {extent.width, extent.height * extent.depth, 1};
  }
  while (extent.height * extent.depth > 1 && (extent.height == 1 || extent.width == layout.pitch)) {
    extent = {extent.width * extent.height, extent.depth, 1};
    layout = {layout.pitch * layout.slice_rows, 0};
  }
  if (extent.depth == 1) layout.slice_rows = 0;
  if (extent.height == 1) layout.pitch = 0;
  if ((extent.height | extent.depth | layout.slice_rows) > UINT32_MAX) {
    return std::nullopt;
  }
  return Region{base,
                extent.width,
                layout.pitch,
                static_cast<uint32_t>(extent.height),
                static_cast<uint32_t>(extent.depth),
                static_cast<uint32_t>(layout.slice_rows)};
}

// An address in both regions, if any: the lowest in the first slice that overlaps. The cost does
// not depend on the number of rows.
std::optional<uint64_t> shared_byte(const Region& a, const Region& b);

}  // namespace hipcheck
