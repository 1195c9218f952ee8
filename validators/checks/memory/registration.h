#pragma once

#include "validators/context/check.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// Checks the range of a hipHostRegister. Returns a live block that overlaps it, if any.
Block check_registration(Check& check, uint64_t address, uint64_t size);

}  // namespace hipcheck
