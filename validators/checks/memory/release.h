// Checks that memory is released by the matching function, at the start of a live block.
#pragma once
#include "validators/context/check.h"

namespace hipcheck {

enum class Releaser : uint8_t { kFree, kHostFree, kFreeAsync, kUnregister, kIpcClose };

// The block that the runtime will release if the call succeeds, or nothing.
Block check_release(Check& check, Releaser releaser, uint64_t pointer, const char* name);

// "hipFree", "hipHostUnregister"
const char* release_function_of(BlockKind kind);

}  // namespace hipcheck
