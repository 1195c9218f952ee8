// Copies to and from device variables, for direct calls and graph nodes alike.
#pragma once
#include <optional>

#include "intercept/abi/basics.h"
#include "intercept/abi/copies.h"
#include "intercept/call/call.h"
#include "validators/geometry/transfer.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// The variable's block on the current device, or nothing. Reports a symbol that is not a variable.
Block require_symbol(Call& call, Address symbol);

// These take their arguments in HIP's order, and yield nothing if the symbol has no block.
std::optional<Transfer> decode_copy_to_symbol(Call& call, Address symbol, Address src,
                                              uint64_t bytes, uint64_t offset, hip::CopyKind kind);
std::optional<Transfer> decode_copy_from_symbol(Call& call, Address dst, Address symbol,
                                                uint64_t bytes, uint64_t offset,
                                                hip::CopyKind kind);

}  // namespace hipcheck
