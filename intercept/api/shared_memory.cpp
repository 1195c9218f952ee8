// Memory that is shared with other processes.
#include "intercept/abi/memory_objects.h"
#include "intercept/call/export.h"
#include "intercept/decode/redzone_disguise.h"
#include "intercept/runtime/last_error.h"
#include "validators/checks/handles/handles.h"
#include "validators/checks/memory/pointers.h"
#include "validators/checks/memory/release.h"
#include "validators/registry/reference_counts.h"
#include "validators/submit/releases.h"
#include "validators/submit/waits.h"

namespace hipcheck {
namespace {

void export_range(Call& call, const void* result, Address address, uint64_t size) {
  call.require_pointer(result, "handle");
  const Pointee pointee = check_range(call, "the pointer", address, "size", size);
  if (!call.forward()) {
    if (call.needs_explaining()) require_hip_memory(call, pointee, "the pointer", address);
  } else if (pointee.block) {
    const bool is_mapping = pointee.block->kind == BlockKind::kMapping;
    if (const Block shared = is_mapping ? parent_of(pointee.block) : pointee.block)
      shared->flags |= kShared;
  }
}

void export_memory(Call& call, void* result, Address address) {
  export_range(call, result, address, 1);
}

void export_handle(Call& call, hip::IpcMemHandle* handle, Address address) {
  export_memory(call, handle, address);
  if (call.status() == hip::kSuccess && handle) add_redzones_to_handle(address, handle);
}

void export_address_range(Call& call, void* result, Address address, uint64_t size, int, uint64_t) {
  // The size must be whole pages, so it may end anywhere in the last page of the memory.
  export_range(call, result, address,
               size != 0 && size % kPageSize == 0 ? size - kPageSize + 1 : size);
  call.report_if_refused(size == 0, "size", size, "must be positive");
}

// Only the runtime knows how much the other process shared.
void import_memory(Call& call, Address* result, BlockKind kind,
                   const hip::IpcMemHandle& handle = {}) {
  call.require_pointer(result, "devPtr");
  if (!call.forward() || !result) return;
  AddressRange opened{};
  if (InternalHipCalls()(Api::hipMemGetAddressRange, &opened.base, &opened.size, *result) !=
      hip::kSuccess)
    return;
  const AddressRange shared = without_redzones(opened, &handle);
  // From 6.0 the runtime returns the start of the whole allocation, including the redzone.
  if (*result == opened.base) *result = shared.base;
  if (!shared.contains(*result)) return;
  const Block open = registry().find(*result);
  if (open && open->is_live() && open->base == *result && open->kind == BlockKind::kIpc) {
    return add_reference(open);
  }
  const uint64_t size = shared.end() - *result;
  if (const Block other = registry().find_live_in(*result, size);
      other && other->kind == BlockKind::kIpc) {
    // Overlapping views of one allocation may be closed in any order, so stop tracking them.
    registry().release(call.thread, other, call.origin);
    return registry().forget_freed(other->base, other->size);
  }
  const uint16_t flags = shared.size == opened.size ? kShared : kShared | kGuarded;
  call.log_arguments(CallRecord::Shape::kAllocate, *result, 0, size);
  registry().add(
      call.thread, call.origin,
      {.kind = kind, .base = *result, .size = size, .device = call.device(), .flags = flags});
}

void open_memory(Call& call, Address* result, hip::IpcMemHandle handle, unsigned flags) {
  import_memory(call, result, BlockKind::kIpc, handle);
  call.report_if_refused(flags != hip::kIpcLazyEnablePeerAccess &&
                             (flags != 0 || call.runtime.has(HipChange::kIpcOpenNeedsLazyPeerFlag)),
                         "flags", as_bits(flags), "is not hipIpcMemLazyEnablePeerAccess");
  if (!call.needs_explaining() || call.status() == hip::kErrorOutOfMemory) return;
  call.report(Rule::kUnknownHandle, Severity::kWarning, [](Finding& finding) {
    finding.message = "handle is not one that another process has exported and still holds";
  });
}

void close_memory(Call& call, Address address) {
  call.log_arguments(CallRecord::Shape::kRelease, address);
  Block block = check_release(call, Releaser::kIpcClose, address, "devPtr");
  const int device = block ? block->device : call.device();
  if (block && drop_reference(block)) block = {};
  const HostWait wait = wait_of_release(call, BlockKind::kIpc, device);
  wait.complete_if(release_around(call, block, "devPtr", call.forwarder()));
  call.report_null_if_refused(reinterpret_cast<void*>(address), "devPtr");
}

void import_pool_memory(Call& call, Address* result, Handle pool, const void* exported) {
  require_handle(call, BlockKind::kMemoryPool, pool, "mem_pool");
  call.require_pointer(exported, "export_data");
  import_memory(call, result, BlockKind::kExternal);
}

}  // namespace

HIPCHECK_SHARED_MEMORY_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
