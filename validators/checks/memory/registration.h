#pragma once

#include "validators/context/check.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// For hipHostRegister. Returns a block that HIP already has within the range, if there is one.
Block check_registration(Check& check, uint64_t address, uint64_t size);

}  // namespace hipcheck
