// Bounds checks for variables on the calling thread's stack, where debug information is conclusive.
#pragma once
#include <cstdint>
#include <optional>
#include <string>

#include "base/address_range.h"
#include "base/call_site.h"

namespace hipcheck {

// The variable at `address`, if an access of `bytes` certainly runs past its end. Debug information
// is read once for each call site and variable; after that a correct access costs a few loads.
std::optional<AddressRange> overrun_stack_variable(uintptr_t address, uint64_t bytes,
                                                   const CallSite& site);

std::string stack_variable_name(uintptr_t address, const CallSite& site);

}  // namespace hipcheck
