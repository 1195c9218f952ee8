#include "validators/submit/virtual_memory.h"

#include <bit>

#include "intercept/call/export.h"
#include "intercept/decode/lists.h"
#include "intercept/decode/objects.h"
#include "validators/checks/memory/pointers.h"
#include "validators/checks/memory/virtual_memory.h"
#include "validators/registry/mappings.h"
#include "validators/registry/reference_counts.h"

namespace hipcheck {
namespace {

// hipMemAllocationProp, in the layout of whichever runtime is loaded.
struct AnyAllocationProps;

hip::AllocationProps read_properties(Call& call, const AnyAllocationProps* properties) {
  if (call.runtime.has(HipChange::kAllocationPropsReordered))
    return *reinterpret_cast<const hip::AllocationProps*>(properties);
  const auto& old = *reinterpret_cast<const hip::AllocationProps52*>(properties);
  return {old.type, old.handle_types, old.location};
}

void explain_bad_flags(Call& call, uint64_t flags) {
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "must be 0");
}

void explain_bad_size(Call& call, uint64_t size) {
  call.report_if_refused(size == 0, "size", size, "must be positive");
  call.report_if_refused(size % kPageSize != 0, "size", size,
                         "is not a multiple of the allocation granularity", Rule::kMisaligned);
}

void reserve_addresses(Call& call, Address* result, uint64_t size, uint64_t alignment, Address,
                       uint64_t flags) {
  create_object(call, result, "ptr",
                {.kind = BlockKind::kReservation, .size = size, .device = call.device()});
  explain_bad_flags(call, flags);
  explain_bad_size(call, size);
  call.report_if_refused(alignment != 0 && !std::has_single_bit(alignment), "alignment", alignment,
                         "is not a power of two", Rule::kMisaligned);
}

void free_addresses(Call& call, Address address, uint64_t size) {
  call.log_arguments(CallRecord::Shape::kRelease, address);
  free_reservation(call, address, size, call.forwarder());
}

void create_physical(Call& call, Handle* result, uint64_t size, const AnyAllocationProps* any,
                     uint64_t flags) {
  if (!call.require_pointer(any, "prop")) return;
  const hip::AllocationProps properties = read_properties(call, any);
  call.log_arguments(CallRecord::Shape::kAllocate, 0, 0, size);
  NewBlock physical = located_at(call, BlockKind::kPhysical, properties.location, properties.type);
  physical.size = size;
  create_object(call, result, "handle", physical);
  explain_bad_flags(call, flags);
  explain_bad_properties(call, properties);
  explain_bad_size(call, size);
}

void release_physical(Call& call, Handle handle) {
  const Block physical = registry().find_handle(handle);
  if (physical && physical->kind == BlockKind::kPhysical && drop_reference(physical)) return;
  destroy_object(call, BlockKind::kPhysical, handle, "handle");
}

// Programs also use this to ask whether memory is mapped.
void retain_handle(Call& call, Handle* result, Address address) {
  call.require_pointer(result, "handle");
  if (call.forward() && result) retain_physical(call, *result, address);
  call.mark_as_probe();
}

void map(Call& call, Address address, uint64_t size, uint64_t offset, Handle physical,
         uint64_t flags) {
  call.log_arguments(CallRecord::Shape::kAllocate, address, 0, size);
  map_memory(call, address, size, physical, call.forwarder());
  explain_bad_flags(call, flags);
  explain_bad_size(call, size);
  call.report_if_refused(offset != 0, "offset", offset, "must be 0");
}

void unmap(Call& call, Address address, uint64_t size) {
  call.log_arguments(CallRecord::Shape::kRelease, address);
  unmap_memory(call, address, size, call.forwarder());
  explain_bad_size(call, size);
}

void set_access(Call& call, Address address, uint64_t size, const hip::MemAccessDesc* list,
                uint64_t count) {
  using enum hip::MemAccessDesc::Rights;
  if (size != 0) check_range(call, "ptr", address, "size", size);
  const auto grants = read_list(call, list, count, "desc");
  if (call.forward()) {
    for (const auto& [location, rights] : grants) {
      const bool is_device = location.type == hip::MemLocation::kDevice;
      grant_access(address, size,
                   {is_device ? location.id : Grant::kHost, rights != kNone, rights > kRead});
    }
    return;
  }
  explain_bad_access(call, grants);
  explain_bad_size(call, size);
  call.report_if_refused(call.status() == hip::kErrorInvalidValue, "size", size,
                         "from ptr does not cover whole mappings");
}

void get_access(Call& call, void* flags, const hip::MemLocation* location, Address) {
  call.require_pointer(flags, "flags");
  if (call.require_pointer(location, "location") && !call.forward())
    explain_bad_location(call, *location);
  call.mark_as_probe();
}

void get_granularity(Call& call, void* result, const AnyAllocationProps* any, unsigned option) {
  call.require_pointer(result, "granularity");
  if (!call.require_pointer(any, "prop") || call.forward()) return;
  explain_bad_properties(call, read_properties(call, any));
  call.report_if_refused(option > 1, "option", option,
                         "is neither the minimum nor the recommended granularity");
}

void get_properties(Call& call, void* result, Handle physical) {
  call.require_pointer(result, "prop");
  require_physical(call, physical);
}

void export_physical(Call& call, void* result, Handle handle, int type, uint64_t flags) {
  call.require_pointer(result, "shareableHandle");
  const Block physical = require_physical(call, handle);
  if (call.forward() && physical) share_physical(physical);
  explain_bad_flags(call, flags);
  call.report_if_refused(physical && call.status() == hip::kErrorInvalidValue, "handleType", type,
                         "is not the one that hipMemCreate was asked for");
}

// The size is unknown to hipcheck. The shared handle is a file descriptor, or points to one.
void import_physical(Call& call, Handle* result, Handle shared, int) {
  create_object(call, result, "handle",
                {.kind = BlockKind::kPhysical, .device = call.device(), .flags = kShared});
  call.report_if_refused(shared == 0, "osHandle", 0, "is no exported allocation");
}

void map_arrays(Call& call, void* list, unsigned count, Handle stream) {
  call.require_pointer(list, "mapInfoList");
  call.stream(stream);
  call.forward();
  call.report_if_refused(count == 0, "count", count, "must be positive");
}

}  // namespace

HIPCHECK_VIRTUAL_MEMORY_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
