#include "validators/arrays/array_shape.h"

#include <fmt/core.h>

#include <algorithm>

#include "report/support/words.h"

namespace hipcheck {
namespace {

struct Shapes {
  SegmentedArray<ArrayShape> by_block;
};

uint64_t bytes_of(const ArrayShape& shape) {
  constexpr uint32_t kMaxLevels = 64;
  uint64_t bytes = 0;
  for (uint32_t number = 0; number < std::min(shape.levels, kMaxLevels); ++number) {
    const Extent size = shape.level(number).size();
    bytes += size.width * size.height * size.depth * shape.element_bytes;
  }
  return bytes;
}

}  // namespace

ArrayShape ArrayShape::level(uint32_t number) const {
  const auto halved = [&](uint64_t size) {
    return size == 0 ? 0 : std::max<uint64_t>(1, number < 64 ? size >> number : 0);
  };
  return {{halved(elements.width), halved(elements.height),
           layered ? elements.depth : halved(elements.depth)},
          element_bytes,
          1,
          layered};
}

Block add_array(Check& check, BlockKind kind, uint64_t handle, const ArrayShape& shape,
                Block parent) {
  const Block array = registry().add(check.thread, check.origin,
                                     {.kind = kind,
                                      .base = handle,
                                      .size = parent ? 0 : bytes_of(shape),
                                      .device = check.device(),
                                      .flags = static_cast<uint16_t>(parent ? kLeakIgnored : 0),
                                      .parent = parent.id()});
  per_process<Shapes>().by_block.at(array.id()) = shape;
  return array;
}

const ArrayShape& shape_of(Block array) { return per_process<Shapes>().by_block.at(array.id()); }

std::string describe(const ArrayShape& shape) {
  std::string text = grouped(shape.elements.width);
  if (shape.elements.height) text += " x " + grouped(shape.elements.height);
  if (shape.elements.depth && !shape.layered) text += " x " + grouped(shape.elements.depth);
  text += fmt::format(" elements of {}", bytes_text(shape.element_bytes));
  return shape.layered ? fmt::format("{} of {}", counted(shape.elements.depth, "layer"), text)
                       : text;
}

}  // namespace hipcheck
