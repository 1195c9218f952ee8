#include "validators/checks/arrays/array_shape.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.h"
#include "validators/checks/handles/handles.h"
#include "validators/context/block_findings.h"
#include "validators/registry/block_state.h"

namespace hipcheck {

uint64_t ArrayShape::bytes() const {
  constexpr uint32_t kMaxLevels = 64;
  uint64_t sum = 0;
  for (uint32_t number = 0; number < std::min(levels, kMaxLevels); ++number) {
    const Extent size = level(number).size();
    sum += size.width * size.height * size.depth * element_bytes;
  }
  return sum;
}

ArrayShape ArrayShape::level(uint32_t number) const {
  const auto halved = [&](uint64_t size) {
    return size == 0 ? 0 : std::max<uint64_t>(1, number < 64 ? size >> number : 0);
  };
  return {{halved(elements.width), halved(elements.height),
           layered ? elements.depth : halved(elements.depth)},
          element_bytes,
          1,
          layered,
          allows_surfaces};
}

Block add_array(Check& check, BlockKind kind, uint64_t handle, const ArrayShape& shape,
                Block owner) {
  const bool is_view = owner && kind == BlockKind::kArray;
  const Block array = registry().add(check.thread, check.origin,
                                     {.kind = kind,
                                      .base = handle,
                                      .size = owner ? 0 : shape.bytes(),
                                      .device = owner ? owner->device : check.device(),
                                      .flags = static_cast<uint16_t>(is_view ? kLeakIgnored : 0),
                                      .parent = owner.id()});
  state_of<ArrayShape>(array) = shape;
  return array;
}

const ArrayShape& shape_of(Block array) { return state_of<ArrayShape>(array); }

Block require_array(Check& check, uint64_t handle, const char* name) {
  const Block array = require_handle(check, BlockKind::kArray, handle, name);
  // Only a warning: the runtime keeps the memory while the view exists, without promising to.
  if (const Block owner = array ? parent_of(array) : Block(); owner && !owner->is_live()) {
    check.report(Rule::kStaleHandle, Severity::kWarning, [&](Finding& finding) {
      finding.message = fmt::format("{} is part of {} that was destroyed", name, describe(*owner));
      add_provenance(finding, *owner);
    });
  }
  return array;
}

void check_level(Check& check, Block mipmap, uint32_t level) {
  const uint32_t levels = shape_of(mipmap).levels;
  if (level < levels) return;
  check.report(Rule::kArrayRegionPastEnd, [&](Finding& finding) {
    finding.message = fmt::format("asks for level {} of an array with {}, counted from 0", level,
                                  counted(levels, "level"));
    add_provenance(finding, *mipmap);
  });
}

std::string describe(const ArrayShape& shape) {
  std::string text = grouped(shape.elements.width);
  if (shape.elements.height) text += " x " + grouped(shape.elements.height);
  if (shape.elements.depth && !shape.layered) text += " x " + grouped(shape.elements.depth);
  text += fmt::format(" elements of {}", bytes_text(shape.element_bytes));
  return shape.layered ? fmt::format("{} of {}", counted(shape.elements.depth, "layer"), text)
                       : text;
}

}  // namespace hipcheck
