#include "intercept/call/export.h"
#include "intercept/decode/lists.h"
#include "intercept/decode/objects.h"
#include "validators/context/block_findings.h"

namespace hipcheck {
namespace {

constexpr const char* kName = "mem_pool";

Block require_pool(Call& call, Handle pool) {
  return require_handle(call, BlockKind::kMemoryPool, pool, kName);
}

void create_pool(Call& call, Handle* pool, const hip::AllocationProps* properties) {
  if (!call.require_pointer(properties, "pool_props")) return;
  create_object(call, pool, kName,
                located_at(call, BlockKind::kMemoryPool, properties->location, properties->type));
  explain_bad_properties(call, *properties);
}

void destroy_pool(Call& call, Handle handle) {
  destroy_object(call, BlockKind::kMemoryPool, handle, kName);
  const Block pool = call.needs_explaining() ? registry().find_handle(handle) : Block();
  if (!pool || !pool->has(kLeakIgnored)) return;
  call.report(Rule::kFreeNotOwned, [&](Finding& finding) {
    finding.message = "mem_pool is a device's default pool, which cannot be destroyed";
    add_provenance(finding, *pool);
  });
}

// The runtime's own pools are registered when the program first asks for them.
void get_pool_of(Call& call, const Handle* result, const hip::MemLocation& location, int type) {
  call.require_pointer(result, kName);
  if (!call.forward() || !result) return;
  const Block known = registry().find_handle(*result);
  if (known && known->kind == BlockKind::kMemoryPool && known->is_live()) return;
  NewBlock pool = located_at(call, BlockKind::kMemoryPool, location, type);
  pool.base = *result;
  pool.flags |= kLeakIgnored;
  registry().add(call.thread, call.origin, pool);
}

void get_device_pool(Call& call, Handle* result, int device) {
  get_pool_of(call, result, {hip::MemLocation::kDevice, device}, hip::kAllocationTypePinned);
  call.report_device_if_refused(device, "device");
}

void get_location_pool(Call& call, Handle* result, const hip::MemLocation* location, int type) {
  if (!call.require_pointer(location, "location")) return;
  get_pool_of(call, result, *location, type);
  explain_bad_location(call, *location);
}

// A current pool is no leak: the program can get its handle back from the runtime.
Block make_current(Call& call, Handle handle) {
  const Block pool = require_pool(call, handle);
  if (call.forward() && pool) pool->flags |= kLeakIgnored;
  return pool;
}

void set_device_pool(Call& call, int device, Handle handle) {
  const Block pool = make_current(call, handle);
  call.report_device_if_refused(device, "device");
  call.report_if_refused(pool && pool->device != device, "device", device,
                         "is not the pool's device");
}

void set_location_pool(Call& call, const hip::MemLocation* location, int, Handle handle) {
  call.require_pointer(location, "location");
  make_current(call, handle);
  if (location) explain_bad_location(call, *location);
}

void trim_pool(Call& call, Handle pool, uint64_t) { require_pool(call, pool); }

void use_pool_attribute(Call& call, Handle handle, int attribute, void* value) {
  const Block pool = require_pool(call, handle);
  call.require_pointer(value, "value");
  call.forward();
  call.report_if_refused(attribute < 1 || attribute > hip::kLastPoolAttribute, "attr", attribute,
                         "is no hipMemPoolAttr");
  call.report_if_refused(bool{pool}, "attr", attribute, "is read-only, or can only be reset to 0");
}

void set_pool_access(Call& call, Handle handle, const hip::MemAccessDesc* list, uint64_t count) {
  const Block pool = require_pool(call, handle);
  const auto grants = read_list(call, list, count, "desc_list");
  if (call.forward() || !pool) return;
  explain_bad_access(call, grants);
  for (const auto& grant : grants) {
    call.report_if_refused(grant.rights == hip::MemAccessDesc::kNone, "flags",
                           as_bits(grant.rights),
                           "would take access away, which this runtime cannot do");
  }
}

void get_pool_access(Call& call, void* flags, Handle pool, const hip::MemLocation* location) {
  call.require_pointer(flags, "flags");
  require_pool(call, pool);
  if (call.require_pointer(location, "location") && !call.forward())
    explain_bad_location(call, *location);
}

void export_pool(Call& call, void* result, Handle handle, int type, unsigned flags) {
  call.require_pointer(result, "shared_handle");
  const Block pool = require_pool(call, handle);
  call.forward();
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "must be 0");
  call.report_if_refused(pool && call.status() == hip::kErrorInvalidValue, "handle_type", type,
                         "is not one that the pool was created for");
}

// The shared handle is a file descriptor, not a pointer.
void import_pool(Call& call, Handle* pool, Handle shared, int type, unsigned flags) {
  create_object(call, pool, kName, {.kind = BlockKind::kMemoryPool, .device = call.device()});
  call.report_if_refused(shared == 0, "shared_handle", 0, "is no exported pool");
  call.report_if_refused(type == 0, "handle_type", 0, "is hipMemHandleTypeNone");
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "must be 0");
}

}  // namespace

HIPCHECK_POOL_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
