// Batches of waits and writes, for direct calls and graph nodes alike.
#pragma once
#include <span>
#include <vector>

#include "intercept/abi/stream_values.h"
#include "validators/context/check.h"
#include "validators/ordering/stream_values.h"

namespace hipcheck {

inline constexpr unsigned kMaxBatchOperations = 256;

inline std::vector<ValueOperation> decode_batch(Check& check, const hip::MemOp* operations,
                                                unsigned count) {
  std::vector<ValueOperation> decoded;
  if (!check.require_pointer(operations, "paramArray") || count > kMaxBatchOperations) return {};
  for (const hip::MemOp& op : std::span(operations, count)) {
    const bool is_wide = op.operation == op.kWait64 || op.operation == op.kWrite64;
    const bool writes = op.operation == op.kWrite32 || op.operation == op.kWrite64;
    if (!is_wide && !writes && op.operation != op.kWait32) continue;
    const uint64_t mask = is_wide ? ~uint64_t{0} : ~uint32_t{0};
    decoded.push_back({op.address,
                       is_wide ? sizeof(uint64_t) : sizeof(uint32_t),
                       writes,
                       {static_cast<ValueCondition::Test>(op.flags), op.value & mask, mask}});
  }
  return decoded;
}

}  // namespace hipcheck
