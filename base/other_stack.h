// The program's threads and fibres may have only a few KiB of stack to spare, so work that needs
// more runs on a stack of hipcheck's own.
#pragma once

#include <cstddef>
#include <span>

#include "base/function_ref.h"

namespace hipcheck {

// Exceptions from `work` propagate to the caller.
void call_on_stack(std::span<std::byte> stack, FunctionRef<void()> work);

}  // namespace hipcheck
