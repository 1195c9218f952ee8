// Work on a stream, and the races that it enters.
#pragma once
#include <optional>
#include <span>
#include <string>

#include "validators/context/check.h"

namespace hipcheck {

// Enqueues one piece of work, records what it touches, and reports what that races with.
Epoch enqueue_work(Check& check, Stream& stream, std::span<const Access> accesses);
// For work that the runtime then turned down.
void retract_work(std::span<const Access> accesses, Epoch epoch);

// "the null stream of GPU 0", "non-blocking stream 0x5591c0"
std::string describe(const Stream& stream);

}  // namespace hipcheck
