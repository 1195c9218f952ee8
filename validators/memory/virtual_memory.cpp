#include "validators/memory/virtual_memory.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "report/support/words.h"
#include "validators/memory/place.h"
#include "validators/memory/release.h"
#include "validators/ordering/races.h"
#include "validators/registry/block_text.h"
#include "validators/registry/handles.h"
#include "validators/registry/references.h"

namespace hipcheck {
namespace {

constexpr const char* kName = "ptr";

struct Mapping {
  BlockRef physical;
  std::atomic<uint64_t> readers, writers;  // see bit_of
};

// A bit for the host and for each device. The last devices share one.
constexpr int kLastBit = 63;
uint64_t bit_of(int device) {
  return uint64_t{1} << (std::clamp(device, Grant::kHost, kLastBit - 1) + 1);
}

struct Physical {
  uint64_t serial;
  uint64_t mappings;
  bool was_retained;
};

struct VirtualMemory {
  SpinLock lock;
  SegmentedArray<Mapping> mappings;
  SegmentedArray<Physical> physicals;

  Physical& state_of(Block physical) {
    Physical& state = physicals.at(physical.id());
    if (state.serial != physical->serial) state = {physical->serial, 0, false};
    return state;
  }
};

VirtualMemory& tables() { return per_process<VirtualMemory>(); }

void set_flag(Block block, uint16_t flag, bool is_set) {
  if (is_set) {
    block->flags |= flag;
  } else {
    block->flags &= ~flag;
  }
}

// The handle of mapped memory can be had again from the address, so it is not lost.
void count_mapping(Block physical, int change) {
  if (!physical) return;
  const std::lock_guard hold(tables().lock);
  Physical& state = tables().state_of(physical);
  state.mappings += change;
  set_flag(physical, kLeakIgnored, state.mappings != 0 || state.was_retained);
}

Block live_mapping_at(uint64_t address) {
  const Block block = registry().find(address);
  return block && block->is_live() && block->kind == BlockKind::kMapping ? block : Block();
}

// The run of adjacent mappings from `address` on, as far as the range reaches.
std::vector<Block> mappings_in(uint64_t address, uint64_t size) {
  std::vector<Block> found;
  for (uint64_t at = address; at - address < size;) {
    const Block mapping = live_mapping_at(at);
    if (!mapping) break;
    found.push_back(mapping);
    at = mapping->base + mapping->size;
  }
  return found;
}

// A finding that shows where `address` lies in `block`, if there is one.
void report_at(Check& check, Rule rule, Severity severity, uint64_t address, Block block,
               const std::string& message) {
  check.report(rule, severity, [&](Finding& finding) {
    finding.message = message;
    if (!block) return;
    if (!is_handle(block->kind)) finding.details.push_back({kName, locate(address, *block)});
    add_provenance(finding, *block);
  });
}

// Returns whether the runtime can map this range.
bool check_map(Check& check, uint64_t address, uint64_t size, Block reservation, Block physical) {
  const auto fault = [&](Rule rule, Block block, const std::string& message) {
    report_at(check, rule, Severity::kError, address, block, message);
    return false;
  };
  if (!reservation) {
    return fault(
        address ? Rule::kWildPointer : Rule::kNullPointer, registry().find(address),
        fmt::format("{} ({}) is in no range from hipMemAddressReserve", kName, hex(address)));
  }
  if (!reservation->is_live()) {
    return fault(Rule::kAccessAfterFree, reservation, "maps into a reservation that was freed");
  }
  if (!fits(address - reservation->base, size, reservation->size)) {
    return fault(Rule::kRangePastEnd, reservation,
                 fmt::format("size {} reaches past the end of the reservation", grouped(size)));
  }
  if (physical && physical->size != 0 && size > physical->size) {
    return fault(Rule::kRangePastEnd, physical,
                 fmt::format("maps {} of {}", bytes_text(size), describe(*physical)));
  }
  if ((address | size) % kPageSize != 0) {
    return fault(Rule::kMisaligned, reservation,
                 fmt::format("{} ({}) and size {} must be multiples of the allocation granularity",
                             kName, hex(address), grouped(size)));
  }
  const Block taken = size ? registry().find_live_in(address, size) : Block();
  return !taken || fault(Rule::kInvalidValue, taken, "a part of the range is already mapped");
}

void check_unmap(Check& check, uint64_t address, uint64_t size, const std::vector<Block>& run) {
  const auto mismatch = [&](Block block, const std::string& message) {
    report_at(check, Rule::kReleaseRangeMismatch, Severity::kError, address, block, message);
  };
  if (run.empty()) {
    const Block block = registry().find(address);
    if (block && block->kind == BlockKind::kMapping) {
      return report_second_release(check, *block, kName);
    }
    return mismatch(
        block && block->is_live() ? block : registry().find(address, Space::kReservations),
        fmt::format("hipMemMap has mapped nothing at {} ({})", kName, hex(address)));
  }
  if (run.front()->base != address) return mismatch(run.front(), "no mapping starts at ptr");
  if (const uint64_t mapped = run.back()->base + run.back()->size - address; mapped != size) {
    mismatch(run.front(), fmt::format("size is {}, but the mappings there end after {}",
                                      grouped(size), bytes_text(mapped)));
  }
}

// Mapping goes through the null stream of the memory's device, unmapping through the current one's.
void wait_through_null_stream(Check& check, int device) {
  Stream& null = ordering().null_stream(device);
  enqueue_work(check, null, {});
  ordering().host_waited(null, Wait::kIncidental);
}

}  // namespace

Block require_physical(Check& check, uint64_t handle) {
  const Block block = registry().find_handle(handle);
  const auto is_mapped = [&] {
    const std::lock_guard hold(tables().lock);
    return tables().state_of(block).mappings != 0;
  };
  if (!block || block->kind != BlockKind::kPhysical || block->is_live() || !is_mapped()) {
    return require_handle(check, BlockKind::kPhysical, handle, "handle");
  }
  report_at(check, Rule::kStaleHandle, Severity::kWarning, handle, block,
            "handle was released, and lasts only while its memory is mapped");
  return block;
}

void map_memory(Check& check, uint64_t address, uint64_t size, uint64_t physical_handle,
                FunctionRef<bool()> forward) {
  const Block physical = require_physical(check, physical_handle);
  const Block reservation = registry().find(address, Space::kReservations);
  const bool is_possible = check_map(check, address, size, reservation, physical);
  if (!forward() || !is_possible || size == 0) return;
  const int device = physical ? physical->device : check.device();
  const auto flags = static_cast<uint16_t>(kNoAccess | host_backing_of(physical));
  const Block mapping = registry().add(check.thread, check.origin,
                                       {.kind = BlockKind::kMapping,
                                        .base = address,
                                        .size = size,
                                        .device = device,
                                        .flags = flags,
                                        .parent = reservation.id()});
  Mapping& state = tables().mappings.at(mapping.id());
  state.physical = BlockRef(physical);
  state.readers = state.writers = 0;
  count_mapping(physical, 1);
  if (physical && physical->has(kShared)) reservation->flags |= kShared;
  wait_through_null_stream(check, device);
}

void unmap_memory(Check& check, uint64_t address, uint64_t size, FunctionRef<bool()> forward) {
  if (size == 0) {
    forward();
    return;
  }
  std::vector<Block> run = mappings_in(address, size);
  check_unmap(check, address, size, run);
  std::erase_if(run,
                [&](Block mapping) { return !Registry::begin_release(mapping, check.origin); });
  if (!forward()) {
    for (const Block mapping : run) Registry::undo_release(mapping);
    return;
  }
  wait_through_null_stream(check, check.device());
  for (const Block mapping : run) {
    if (check.runtime.version() >= 700) {
      ordering().host_waited_for_device(mapping->device, Wait::kIncidental);
    }
    count_mapping(tables().mappings.at(mapping.id()).physical.get(), -1);
    registry().complete_release(check.thread, mapping);
  }
}

void free_reservation(Check& check, uint64_t address, uint64_t size, FunctionRef<bool()> forward) {
  Block reservation = registry().find(address, Space::kReservations);
  const auto mismatch = [&](Severity severity, Block block, const std::string& message) {
    report_at(check, Rule::kReleaseRangeMismatch, severity, address, block, message);
  };
  if (!reservation || reservation->base != address) {
    mismatch(address ? Severity::kError : Severity::kWarning,
             reservation ? reservation : registry().find(address),
             fmt::format("no reservation starts at {} ({})", kName, hex(address)));
    reservation = {};
  } else if (reservation->is_live()) {
    // The runtime reports neither of these.
    if (const Block mapping = registry().find_live_in(address, reservation->size)) {
      mismatch(Severity::kWarning, mapping, "memory is still mapped in the reservation");
    } else if (size != reservation->size) {
      mismatch(Severity::kWarning, reservation,
               fmt::format("size {} is not that of the reservation", grouped(size)));
    }
  }
  release_around(check, reservation, kName, forward);
}

void grant_access(uint64_t address, uint64_t size, const Grant& grant) {
  const uint64_t bit = bit_of(grant.device);
  const bool has_own_bit = bit >> kLastBit == 0;
  for (const Block block : mappings_in(address, size)) {
    const std::lock_guard hold(tables().lock);
    Mapping& mapping = tables().mappings.at(block.id());
    if (has_own_bit && block->base >= address && fits(block->base - address, block->size, size)) {
      mapping.readers &= ~bit;
      mapping.writers &= ~bit;
    }
    if (grant.read) mapping.readers |= bit;
    if (grant.write) mapping.writers |= bit;
    set_flag(block, kNoAccess, mapping.readers == 0);
    set_flag(block, kReadOnly, mapping.writers == 0);
  }
}

bool may_access(Block mapping, int device) {
  return (tables().mappings.at(mapping.id()).readers & bit_of(device)) != 0;
}

// Versions disagree on whether this takes a reference, so a further release is allowed but not
// required.
void retain_physical(Check& check, uint64_t handle, uint64_t mapped_address) {
  Block physical = registry().find_handle(handle);
  const Block mapping = live_mapping_at(mapped_address);
  if (physical && physical->kind == BlockKind::kPhysical && physical->is_live()) {
    add_reference(physical);
  } else {
    physical = registry().add(check.thread, check.origin,
                              {.kind = BlockKind::kPhysical,
                               .base = handle,
                               .device = mapping ? mapping->device : check.device()});
  }
  physical->flags |= kLeakIgnored;
  const std::lock_guard hold(tables().lock);
  tables().state_of(physical).was_retained = true;
}

void share_physical(Block physical) {
  physical->flags |= kShared;
  if (!physical->has(kLeakIgnored)) return;  // so it is not mapped
  registry().for_each_live([&](Block block) {
    if (block->kind == BlockKind::kMapping &&
        tables().mappings.at(block.id()).physical.get() == physical) {
      Block(block->parent)->flags |= kShared;
    }
  });
}

}  // namespace hipcheck
