// Array shapes, recorded at creation because HIP 6 made arrays opaque.
#pragma once
#include <cstdint>
#include <string>

#include "validators/context/check.h"
#include "validators/geometry/region.h"

namespace hipcheck {

struct ArrayShape {
  Extent elements;             // as created: a height or depth of 0 means fewer dimensions
  uint32_t element_bytes = 0;  // 0 if the shape is not known
  uint32_t levels = 1;
  bool layered = false;
  bool allows_surfaces = true;

  // `elements`, with each missing dimension as 1.
  Extent size() const {
    return {elements.width, elements.height ? elements.height : 1,
            elements.depth ? elements.depth : 1};
  }
  ArrayShape level(uint32_t number) const;
  uint64_t bytes() const;  // of all levels
};

// `owner`, if any, is the mipmapped array or graphics or external object that owns the memory.
Block add_array(Check& check, BlockKind kind, uint64_t handle, const ArrayShape& shape,
                Block owner = {});
const ArrayShape& shape_of(Block array);

// As require_handle. Also warns of an array whose owner is gone.
Block require_array(Check& check, uint64_t handle, const char* name);
void check_level(Check& check, Block mipmap, uint32_t level);

// "16 x 8 elements of 4 bytes"
std::string describe(const ArrayShape& shape);

}  // namespace hipcheck
