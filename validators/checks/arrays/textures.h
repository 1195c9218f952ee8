// Lifetime checks for texture and surface objects and the memory that backs them.
#pragma once
#include "validators/context/check.h"

namespace hipcheck {

// Records the object's memory. Freeing that first is reported only when a kernel gets the object.
void set_backing(Block object, Block memory);

// Returns whether `value` is the handle of a texture or surface object. Warns if the object or its
// memory is gone.
bool check_texture_argument(Check& check, const char* label, uint64_t value);

}  // namespace hipcheck
