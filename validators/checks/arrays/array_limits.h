#pragma once
#include "validators/checks/arrays/array_shape.h"

namespace hipcheck {

// After the runtime has refused an array or a texture of this shape: reports a dimension that is
// missing or beyond the device's limit, or too many levels.
void explain_refused_shape(Check& check, const ArrayShape& shape);

}  // namespace hipcheck
