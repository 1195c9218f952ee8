// Streams that order themselves through a value in memory.
#pragma once
#include <cstdint>

#include "validators/ordering/ordering.h"

namespace hipcheck {

struct ValueCondition {
  enum class Test : uint8_t { kAtLeast, kEqual, kAnd, kNor };
  Test test;
  uint64_t value;
  uint64_t mask;

  bool holds_for(uint64_t found) const;
};

struct ValueOperation {
  uint64_t address;
  uint64_t bytes;
  bool writes;
  ValueCondition condition;  // of a write, only the value counts
};

// A wait follows the write that satisfies it, whichever was enqueued first. Until such a write is
// seen, the wait is a gate that anything may open.
void enqueue_value_operation(Stream& stream, const ValueOperation& operation);

}  // namespace hipcheck
