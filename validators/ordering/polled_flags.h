// Small writes to host memory that a program may poll. Where such a flag is seen to have arrived,
// the work before it is finished, just as after a wait.
#pragma once
#include <optional>
#include <span>

#include "base/address_range.h"
#include "validators/ordering/ordering.h"

namespace hipcheck {

// A cache line arrives whole.
constexpr uint64_t kLargestFlag = 64;

// The stream's latest work, not yet forwarded, writes these bytes: `value`, if that is known.
void expect_flag(Stream& stream, AddressRange flag, std::optional<uint64_t> value = std::nullopt);

// Looks at the flags that follow any of this work, and marks all before an arrived one as finished.
void finish_work_before_arrived_flags(std::span<const Epoch> work);

}  // namespace hipcheck
