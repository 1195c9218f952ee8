#pragma once
#include <cstdint>

#include "intercept/abi/basics.h"

namespace hipcheck::hip {

// hipStreamBatchMemOpParams
struct MemOp {
  enum Operation : uint32_t { kWait32 = 1, kWrite32 = 2, kWait64 = 4, kWrite64 = 5 };
  Operation operation;
  Address address;
  uint64_t value;  // of which the 32-bit operations use the low half
  unsigned flags;
  uint64_t unused[2];
};

}  // namespace hipcheck::hip
