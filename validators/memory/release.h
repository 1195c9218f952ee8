// Giving memory back: the right function, on the start of a live block.
#pragma once
#include "validators/call/check.h"

namespace hipcheck {

enum class Releaser : uint8_t { kFree, kHostFree, kFreeAsync, kUnregister, kIpcClose };

// The block that the runtime will release if the call succeeds, or nothing.
Block check_release(Check& check, Releaser releaser, uint64_t pointer, const char* name);

// "hipFree", "hipHostUnregister"
const char* release_function_of(BlockKind kind);

// Records the release of `block`, if there is one, around `forward`. Returns what that returns.
bool release_around(Check& check, Block block, const char* name, FunctionRef<bool()> forward);

// After a reset has succeeded.
void drop_device(Check& check, int device);

}  // namespace hipcheck
