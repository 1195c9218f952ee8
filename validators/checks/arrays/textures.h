// Texture and surface objects, and the memory beneath them.
#pragma once
#include "validators/context/check.h"

namespace hipcheck {

// Freeing the memory first is harmless until a kernel is given the object.
void set_backing(Block object, Block memory);

// Returns whether `value` is the handle of a texture or surface object. Warns if the object or its
// memory is gone.
bool check_texture_argument(Check& check, const char* label, uint64_t value);

}  // namespace hipcheck
