// What a pointer leads to, and whether that can take an access.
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
  uint64_t span;  // from `address` to the end of the last byte touched
  bool write;
  Side side;
  Rule past_end;
  // Adds the arithmetic behind `span`.
  FunctionRef<void(Finding&)> explain;
  const Region* region = nullptr;  // if not all of the span is touched
};

struct Pointee {
  enum class Is : uint8_t {
    kFaulty,    // and reported
    kTracked,   // `block`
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

// Memory in which the host can watch a flag while work is under way.
inline bool host_can_poll(const BlockRecord& block) {
  return is_host_visible(block.kind) || block.has(kFineGrained | kHostBacked);
}

Pointee judge_memory(Check& check, const PointerArgument& use, Block block);

// The common case, in which there is nothing to judge. `block` is the one at `address`.
inline bool plainly_holds(Block block, uint64_t address, uint64_t span) {
  constexpr uint16_t kSpecial = kReadOnly | kNoAccess | kHasSuballocations | kHasReadOnlyRanges;
  return block && block->is_live() && span <= block->size - (address - block->base) &&
         !block->has(kSpecial);
}

// Checks lifetime, bounds and rights.
inline Pointee check_memory(Check& check, const PointerArgument& use) {
  const Block block = registry().find(use.address);
  return plainly_holds(block, use.address, use.span) ? Pointee{Pointee::Is::kTracked, block}
                                                     : judge_memory(check, use, block);
}

// For a range that a call names by a pointer and a count, such as one to prefetch.
Pointee check_range(Check& check, const char* name, uint64_t address, const char* count_name,
                    uint64_t count, bool write = false);

// Reports pageable memory, unless this device can use that.
void require_hip_memory(Check& check, const Pointee& pointee, const char* name, uint64_t address);

// Whether `address`, in this block that is no longer live, has found no new owner. If it has, the
// block is forgotten.
bool is_still_freed(Check& check, Block block, uint64_t address);

// Adds the line that says what lies at an address that is not HIP's.
void add_host_location(Finding& finding, const Check& check, const char* name, uint64_t address,
                       const HostBuffer& buffer);

// The flag itself is not recorded as touched: it is there to be used without other ordering.
void check_value_operation(Check& check, const ValueOperation& operation);

void report_unknown_symbol(Check& check, uint64_t symbol);

}  // namespace hipcheck
