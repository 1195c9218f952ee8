// Memory that belongs to Vulkan, OpenGL or another API.
#include <fmt/core.h>

#include "base/words.h"
#include "intercept/call/export.h"
#include "intercept/decode/arrays.h"
#include "intercept/decode/lists.h"
#include "intercept/decode/objects.h"
#include "validators/checks/arrays/array_shape.h"
#include "validators/context/block_findings.h"

namespace hipcheck {
namespace {

// Buffers of one object may overlap, but registry blocks may not, so overlapping ones are
// untracked.
void add_buffer(Call& call, Address base, uint64_t size, Block owner) {
  if (base == 0 || size == 0 || !fits(base, size, INT64_MAX)) return;
  call.log_arguments(CallRecord::Shape::kAllocate, base, 0, size);
  bool overlaps = false;
  for (Block other; (other = registry().find_live_in(base, size)); overlaps = true) {
    if (other->kind != BlockKind::kExternal) return;
    if (owner && owner->kind == BlockKind::kGraphicsResource && other->parent == owner.id() &&
        other->base == base && other->size == size) {
      return;
    }
    const uint64_t other_base = other->base, other_size = other->size;
    registry().release(call.thread, other, call.origin);
    registry().forget_freed(other_base, other_size);
  }
  if (overlaps && (!owner || owner->kind == BlockKind::kExternalMemory)) return;
  registry().add(call.thread, call.origin,
                 {.kind = BlockKind::kExternal,
                  .base = base,
                  .size = size,
                  .device = call.device(),
                  .flags = kShared | kLeakIgnored,
                  .parent = owner.id()});
}

void import_external(Call& call, Handle* result, const hip::ExternalMemoryHandleDesc* memory) {
  if (!call.require_pointer(memory, "memHandleDesc")) return;
  create_object(
      call, result, "extMem_out",
      {.kind = BlockKind::kExternalMemory, .size = memory->size, .device = call.device()});
  call.report_if_refused(memory->size == 0, "size", 0, "must be positive");
  call.report_if_refused(memory->flags > 1, "flags", as_bits(memory->flags), "has unknown bits");
  call.report_if_refused(call.status() == hip::kErrorInvalidValue, "type", memory->type,
                         "is no handle type that this runtime imports");
}

void destroy_external(Call& call, Handle handle) {
  destroy_object(call, BlockKind::kExternalMemory, handle, "extMem");
}

Block require_part(Call& call, Handle handle, uint64_t offset, uint64_t size) {
  const Block memory = require_handle(call, BlockKind::kExternalMemory, handle, "extMem");
  if (memory && !fits(offset, size, memory->size)) {
    call.report(Rule::kRangePastEnd, [&](Finding& finding) {
      finding.message = fmt::format("offset {} + size {} reaches past the end of {}",
                                    grouped(offset), grouped(size), describe(*memory));
      add_provenance(finding, *memory);
    });
  }
  return memory;
}

void map_external_buffer(Call& call, Address* result, Handle handle,
                         const hip::ExternalMemoryBufferDesc* part) {
  call.require_pointer(result, "devPtr");
  if (!call.require_pointer(part, "bufferDesc")) return;
  const Block memory = require_part(call, handle, part->offset, part->size);
  if (call.forward() && result && !call.error()) add_buffer(call, *result, part->size, memory);
  call.report_if_refused(part->flags != 0, "flags", as_bits(part->flags), "must be 0");
}

void map_external_mipmap(Call& call, Handle* result, Handle handle,
                         const hip::ExternalMipmapDesc* part) {
  if (!call.require_pointer(part, "mipmapDesc")) return;
  create_array(call,
               {result, part->extent, part->flags, BlockKind::kMipmappedArray, part->levels,
                require_part(call, handle, part->offset, 1)},
               part->format);
}

Block require_resource(Call& call, Handle handle) {
  return require_handle(call, BlockKind::kGraphicsResource, handle, "resource");
}

void register_buffer(Call& call, Handle* result, unsigned, unsigned) {
  create_object(call, result, "resource",
                {.kind = BlockKind::kGraphicsResource, .device = call.device()});
}

void register_image(Call& call, Handle* result, unsigned image, unsigned, unsigned flags) {
  register_buffer(call, result, image, flags);
}

void unregister_resource(Call& call, Handle handle) {
  const Block resource = registry().find_handle(handle);
  if (resource && resource->kind == BlockKind::kGraphicsResource) {
    registry().for_each_live([&](Block block) {
      if (block->kind == BlockKind::kExternal && block->parent == resource.id()) {
        registry().release(call.thread, block, call.origin);
      }
    });
  }
  destroy_object(call, BlockKind::kGraphicsResource, handle, "resource");
}

// Unmapping waits for the stream.
template <Wait wait>
void hand_over_resources(Call& call, int count, const Handle* resources, Handle handle) {
  for (const Handle resource : read_list(call, resources, std::max(count, 0), "resources")) {
    require_resource(call, resource);
  }
  Stream* stream = call.stream(handle);
  (stream ? HostWait(*stream, wait) : HostWait()).complete_if(call.forward());
  call.report_if_refused(count <= 0, "count", count, "must be positive");
}

void get_resource_buffer(Call& call, Address* result, uint64_t* size, Handle handle) {
  const Block resource = require_resource(call, handle);
  if (call.require_pointer(result, "devPtr") && call.require_pointer(size, "size") &&
      call.forward()) {
    add_buffer(call, *result, *size, resource);
  }
}

// The image's shape is known only to OpenGL.
void get_resource_array(Call& call, Handle* result, Handle handle, unsigned, unsigned) {
  const Block resource = require_resource(call, handle);
  if (call.require_pointer(result, "array") && call.forward()) {
    add_array(call, BlockKind::kArray, *result, {}, resource)->flags |= kLeakIgnored;
  }
}

}  // namespace

HIPCHECK_EXTERNAL_MEMORY_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
