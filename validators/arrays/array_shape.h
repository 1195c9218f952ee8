// The geometry of arrays, kept from their creation, since HIP 6 made them opaque.
#pragma once
#include <cstdint>
#include <string>

#include "validators/call/check.h"
#include "validators/geometry/region.h"

namespace hipcheck {

struct ArrayShape {
  Extent elements;  // as created: a height or depth of 0 means fewer dimensions
  uint32_t element_bytes = 0;
  uint32_t levels = 1;
  bool layered = false;

  // With no zeros.
  Extent size() const {
    return {elements.width, elements.height ? elements.height : 1,
            elements.depth ? elements.depth : 1};
  }
  ArrayShape level(uint32_t number) const;
};

// `parent` is the mipmapped array or graphics resource that owns this array, if any.
Block add_array(Check& check, BlockKind kind, uint64_t handle, const ArrayShape& shape,
                Block parent = {});
const ArrayShape& shape_of(Block array);

// "16 x 8 elements of 4 bytes"
std::string describe(const ArrayShape& shape);

}  // namespace hipcheck
