// Classifies a pointer argument, and checks its lifetime, bounds and access rights.
#pragma once
#include <cstdint>

#include "validators/context/check.h"
#include "validators/geometry/region.h"
#include "validators/geometry/transfer.h"
#include "validators/host/host_memory.h"
#include "validators/ordering/stream_values.h"

namespace hipcheck {

struct PointerArgument {
  const char* name;
  uint64_t address;
  uint64_t span;  // from `address` to the end of the last byte accessed
  bool write;
  Side side;
  Rule past_end;
  // Adds detail lines that show how `span` was calculated.
  FunctionRef<void(Finding&)> explain;
  const Region* region = nullptr;  // the exact bytes, if the span has gaps
};

struct Pointee {
  enum class Is : uint8_t {
    kFaulty,    // invalid, and already reported
    kTracked,   // in `block`
    kForeign,   // HIP memory that hipcheck never saw allocated
    kPageable,  // ordinary host memory
  };
  Is is = Is::kFaulty;
  Block block;

  bool is_host_visible() const {
    return is == Is::kTracked &&
           (hipcheck::is_host_visible(block->kind) || block->has(kHostBacked));
  }
  bool is_device_only() const { return is == Is::kTracked && !is_host_visible(); }
};

constexpr bool is_program_memory(HostBuffer::Kind kind) {
  using enum HostBuffer::Kind;
  return kind != kUnmapped && kind != kInaccessible && kind != kRuntimeMapping;
}

// Whether the host can poll a flag in this block while device work runs.
inline bool host_can_poll(const BlockRecord& block) {
  return is_host_visible(block.kind) || block.has(kFineGrained | kHostBacked);
}

Pointee judge_memory(Check& check, const PointerArgument& pointer, Block block);

// The fast path: the access fits in a live block with no special rights. `block` must be the result
// of looking up `address`.
inline bool fits_ordinary_block(Block block, uint64_t address, uint64_t span) {
  constexpr uint16_t kSpecial = kReadOnly | kNoAccess | kHasSuballocations | kHasReadOnlyRanges;
  return block && block->is_live() && span <= block->size - (address - block->base) &&
         !block->has(kSpecial);
}

// Checks lifetime, bounds and rights.
inline Pointee check_memory(Check& check, const PointerArgument& pointer) {
  const Block block = registry().find(pointer.address);
  return fits_ordinary_block(block, pointer.address, pointer.span)
             ? Pointee{Pointee::Is::kTracked, block}
             : judge_memory(check, pointer, block);
}

// For a range that a call names by a pointer and a count, such as one to prefetch.
Pointee check_range(Check& check, const char* name, uint64_t address, const char* count_name,
                    uint64_t count, bool write = false);

// Reports pageable memory, unless this device can use that.
void require_hip_memory(Check& check, const Pointee& pointee, const char* name, uint64_t address);

// Whether `address`, in a freed block, has not been reused since. If it has, the registry forgets
// the block.
bool is_still_freed(Check& check, Block block, uint64_t address);

// Adds a detail line that describes the host memory at `address`.
void add_host_location(Finding& finding, const Check& check, const char* name, uint64_t address,
                       const HostBuffer& buffer);

// The value is not recorded as an access: it is a synchronisation variable, so it cannot race.
void check_value_operation(Check& check, const ValueOperation& operation);

void report_unknown_symbol(Check& check, uint64_t symbol);

}  // namespace hipcheck
