// Checks for a transfer whose source or destination is a HIP array.
#pragma once
#include <optional>

#include "validators/context/check.h"
#include "validators/geometry/transfer.h"

namespace hipcheck {

// Checks the handles of the transfer's arrays. Returns their element size, or nothing if a handle
// is bad or unknown or the sizes clash.
std::optional<uint32_t> check_array_elements(Check& check, const Transfer& transfer);

// The rectangle that a copy of `count` bytes at `end` moves. If the runtime would move anything
// other than those bytes, reports that and returns nothing.
std::optional<Extent> check_counted_copy(Check& check, const Endpoint& end, uint64_t count,
                                         bool write);

// The accessed region, as if the array were packed at address 0. If it does not fit, reports that
// and returns nothing. `extent` is in bytes.
std::optional<Region> check_array_region(Check& check, const Transfer& transfer,
                                         const Endpoint& end, Extent extent);

}  // namespace hipcheck
