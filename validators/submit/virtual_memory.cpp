#include "validators/submit/virtual_memory.h"

#include <vector>

#include "validators/checks/memory/virtual_memory.h"
#include "validators/checks/races/races.h"
#include "validators/registry/mappings.h"
#include "validators/registry/reference_counts.h"
#include "validators/submit/releases.h"

namespace hipcheck {
namespace {

// hipMemMap waits on the null stream of the memory's device, hipMemUnmap on the current device's.
void wait_through_null_stream(Check& check, int device) {
  Stream& null = ordering().null_stream(device);
  enqueue_work(check, null, {});
  ordering().host_waited(null, Wait::kIncidental);
}

}  // namespace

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
  attach_physical(mapping, physical);
  if (physical && physical->has(kShared)) reservation->flags |= kShared;
  wait_through_null_stream(check, device);
}

void unmap_memory(Check& check, uint64_t address, uint64_t size, FunctionRef<bool()> forward) {
  if (size == 0) {
    forward();
    return;
  }
  const std::vector<Block> run = mappings_in(address, size);
  check_unmap(check, address, size, run);
  if (!release_all_around(check, run, forward)) return;
  wait_through_null_stream(check, check.device());
  for (const Block mapping : run) {
    if (check.runtime.has(HipChange::kUnmapWaitsForTheMemorysDevice)) {
      ordering().host_waited_for_device(mapping->device, Wait::kIncidental);
    }
    detach_physical(mapping);
  }
}

void free_reservation(Check& check, uint64_t address, uint64_t size, FunctionRef<bool()> forward) {
  release_around(check, check_reservation_release(check, address, size), "ptr", forward);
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
  mark_retained(physical);
}

}  // namespace hipcheck
