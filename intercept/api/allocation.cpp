#include "intercept/call/export.h"
#include "intercept/decode/guarded_memory.h"
#include "validators/checks/handles/handles.h"
#include "validators/checks/memory/release.h"
#include "validators/checks/races/races.h"
#include "validators/deep/guarded_blocks.h"
#include "validators/graphs/capture.h"
#include "validators/graphs/graph_memory.h"
#include "validators/submit/registration.h"
#include "validators/submit/releases.h"
#include "validators/submit/waits.h"

namespace hipcheck {
namespace {

constexpr const char* kNegative = "is negative, or overflowed";

bool is_negative(uint64_t size) { return static_cast<int64_t>(size) < 0; }

Block record_block(Call& call, const NewBlock& block) {
  call.log_arguments(CallRecord::Shape::kAllocate, block.base, 0, block.size);
  return block.base && block.size ? registry().add(call.thread, call.origin, block) : Block();
}

// Only a warning: programs ask for too much on purpose, to find out how much memory there is.
void explain_bad_size(Call& call, const char* name, uint64_t size) {
  call.report_if_refused(is_negative(size), name, size, kNegative, Rule::kSizeOverflow,
                         Severity::kWarning);
}

// Returns whether there is a result to read.
bool forward_allocation(Call& call, const void* result, uint64_t size) {
  call.log_arguments(CallRecord::Shape::kAllocate, 0, 0, size);
  call.require_pointer(result, "ptr");
  return call.forward() && result;
}

Block allocate(Call& call, const Address* result, NewBlock&& block) {
  if (!forward_allocation(call, result, block.size)) {
    explain_bad_size(call, "size", block.size);
    return {};
  }
  block.base = *result;
  return record_block(call, block);
}

// Tries a guarded allocation. Returns true if that has completed the call.
bool guard(Call& call, Address* result, const NewBlock& wanted, unsigned flags = 0) {
  const Block block = result ? allocate_guarded(call, wanted, flags) : Block();
  if (block) *result = block->base;
  return static_cast<bool>(block);
}

bool guard_rows(Call& call, Address* result, uint64_t* pitch, hip::Extent extent) {
  if (!guards_allocations() || !pitch || is_negative(extent.width)) return false;
  const int alignment =
      call.runtime.attribute(call.device(), DeviceAttribute::kTexturePitchAlignment).value_or(0);
  const auto rows = multiply_add(extent.height, extent.depth);
  if (alignment <= 0 || !rows) return false;
  const uint64_t row = round_up(extent.width, alignment);
  const uint64_t size = multiply_add(row, *rows).value_or(0);
  if (!guard(call, result, {BlockKind::kDevice, 0, size, call.device(), row})) return false;
  *pitch = row;
  return true;
}

void allocate_device(Call& call, Address* result, uint64_t size) {
  const auto block = [&] {
    return NewBlock{.kind = BlockKind::kDevice, .size = size, .device = call.device()};
  };
  if (!guards_allocations() || !guard(call, result, block())) allocate(call, result, block());
}

void allocate_with_flags(Call& call, Address* result, uint64_t size, unsigned flags) {
  constexpr unsigned kSignalMemory = 2;
  const NewBlock block{.kind = BlockKind::kDevice,
                       .size = size,
                       .device = call.device(),
                       .flags = static_cast<uint16_t>(flags ? kFineGrained : 0)};
  if (guards_allocations() && flags != kSignalMemory && guard(call, result, block, flags)) return;
  allocate(call, result, NewBlock(block));
  call.report_if_refused(flags == kSignalMemory && size != 8, "sizeBytes", size,
                         "must be 8 for signal memory");
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "is not a kind of device memory");
}

void allocate_rows(Call& call, const Address* result, const uint64_t* pitch, hip::Extent extent) {
  call.require_pointer(pitch, "pitch");
  const auto rows = multiply_add(extent.height, extent.depth);
  const auto least = rows ? multiply_add(extent.width, *rows) : std::nullopt;
  if (!forward_allocation(call, result, least.value_or(0)) || !pitch) {
    explain_bad_size(call, "width", extent.width);
    explain_bad_size(call, "height", extent.height);
    return explain_bad_size(call, "depth", extent.depth);
  }
  if (least == 0) return;
  if (!least || !multiply_add(*pitch, *rows)) {
    call.report(Rule::kSizeOverflow, [](Finding& finding) {
      finding.message =
          "pitch x height x depth overflows, so less was allocated than was asked for";
    });
  }
  record_block(call, {.kind = BlockKind::kDevice,
                      .base = *result,
                      .size = *pitch * extent.height * extent.depth,
                      .device = call.device(),
                      .pitch = *pitch});
}

void allocate_pitched(Call& call, Address* result, uint64_t* pitch, uint64_t width,
                      uint64_t height) {
  const hip::Extent extent{width, height, 1};
  if (!guard_rows(call, result, pitch, extent)) allocate_rows(call, result, pitch, extent);
}

void allocate_pitched_elements(Call& call, Address* result, uint64_t* pitch, uint64_t width,
                               uint64_t height, unsigned element) {
  const bool is_valid = element == 4 || element == 8 || element == 16;
  const hip::Extent extent{width, height, 1};
  if (is_valid && guard_rows(call, result, pitch, extent)) return;
  allocate_rows(call, result, pitch, extent);
  call.report_if_refused(width == 0, "widthInBytes", width, "must be positive");
  call.report_if_refused(height == 0, "height", height, "must be positive");
  call.report_if_refused(!is_valid, "elementSizeBytes", element, "is not 4, 8 or 16");
}

void allocate_3d(Call& call, hip::PitchedPtr* result, hip::Extent extent) {
  if (!call.require_pointer(result, "pitchedDevPtr")) return;
  if (guard_rows(call, &result->ptr, &result->pitch, extent)) {
    *result = {result->ptr, result->pitch, extent.width, extent.height};
  } else {
    allocate_rows(call, &result->ptr, &result->pitch, extent);
  }
}

void allocate_pinned(Call& call, Address* result, uint64_t size) {
  allocate(call, result, {.kind = BlockKind::kPinned, .size = size, .device = call.device()});
}

void allocate_pinned_with_flags(Call& call, Address* result, uint64_t size, unsigned flags) {
  allocate_pinned(call, result, size);
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "is no valid combination");
}

void allocate_managed(Call& call, Address* result, uint64_t size, unsigned flags) {
  allocate(call, result, {.kind = BlockKind::kManaged, .size = size, .device = call.device()});
  call.report_if_refused(size == 0, "size", size, "must be positive");
  call.report_if_refused(flags != 1 && flags != 2, "flags", as_bits(flags),
                         "is neither hipMemAttachGlobal nor hipMemAttachHost");
}

void enqueue_on_whole(Call& call, Stream& stream, Block block, AccessKind kind) {
  const Access access{block, {block->base, block->size}, kind, "dev_ptr"};
  enqueue_work(call, stream, {&access, 1});
}

void capture_allocation(Call& call, const Address* result, NewBlock block, Stream& stream) {
  const CapturedCall captured =
      capture_call(call, stream, [&] { return forward_allocation(call, result, block.size); });
  if (!captured.succeeded) return explain_bad_size(call, "size", block.size);
  block.base = *result;
  if (captured.ran_at_once()) {
    record_block(call, block);
  } else {
    captured.keep(call, work_of_allocation(call, block.base, block.size, block.device));
  }
}

void allocate_on_stream(Call& call, const Address* result, uint64_t size, Handle handle,
                        Block pool) {
  Stream* stream = call.stream(handle);
  const int device = pool ? pool->device : stream ? stream->device : call.device();
  const NewBlock wanted{.kind = BlockKind::kStreamOrdered,
                        .size = size,
                        .device = device,
                        .flags = host_backing_of(pool)};
  if (stream && stream->is_capturing()) [[unlikely]] {
    return capture_allocation(call, result, wanted, *stream);
  }
  const Block block = allocate(call, result, NewBlock(wanted));
  if (block && stream) enqueue_on_whole(call, *stream, block, AccessKind::kAllocate);
}

void allocate_async(Call& call, Address* result, uint64_t size, Handle stream) {
  allocate_on_stream(call, result, size, stream, {});
}

void allocate_from_pool(Call& call, Address* result, uint64_t size, Handle pool, Handle stream) {
  allocate_on_stream(call, result, size, stream,
                     require_handle(call, BlockKind::kMemoryPool, pool, "mem_pool"));
}

bool is_from_pool(Block block) {
  return block->kind == BlockKind::kStreamOrdered || block->kind == BlockKind::kGraphOwned;
}

void free_and_wait(Call& call, Block block, Address pointer, const char* name, Wait of_free) {
  const BlockKind kind = block ? block->kind : BlockKind::kDevice;
  const HostWait wait = wait_of_release(call, kind, block ? block->device : call.device(), of_free);
  const auto forward = [&] {
    return block && block->has(kGuarded) ? free_guarded(call, block) : call.forward();
  };
  wait.complete_if(release_around(call, block, name, forward) && pointer);
}

void free_by(Call& call, Releaser releaser, Address pointer) {
  call.log_arguments(CallRecord::Shape::kRelease, pointer);
  free_and_wait(call, check_release(call, releaser, pointer, "ptr"), pointer, "ptr",
                Wait::kPromised);
}

void free_device(Call& call, Address pointer) { free_by(call, Releaser::kFree, pointer); }
void free_pinned(Call& call, Address pointer) { free_by(call, Releaser::kHostFree, pointer); }

void capture_free(Call& call, Address pointer, Stream& stream) {
  NodeWork work = work_of_free(call, pointer);
  const BlockRef block(registry().find(pointer));
  const CapturedCall captured = capture_call(call, stream, call.forwarder());
  captured.keep(call, std::move(work));
  if (captured.ran_at_once() && block.get()) {
    registry().release(call.thread, block.get(), call.origin);
  }
}

void free_async(Call& call, Address pointer, Handle handle) {
  call.log_arguments(CallRecord::Shape::kRelease, pointer);
  Stream* stream = call.stream(handle);
  // Legal from 7.0, and harmless before.
  if (pointer == 0) return call.mark_as_probe();
  if (stream && stream->is_capturing()) [[unlikely]] {
    return capture_free(call, pointer, *stream);
  }
  const Block block = check_release(call, Releaser::kFreeAsync, pointer, "dev_ptr");
  if (!block || !is_from_pool(block)) {
    // hipFreeAsync frees memory that is not from a pool as hipFree does.
    if (block && stream) HostWait(*stream, Wait::kPromised).complete_if(true);
    return free_and_wait(call, block, pointer, "dev_ptr", Wait::kIncidental);
  }
  if (stream) enqueue_on_whole(call, *stream, block, AccessKind::kFree);
  release_around(call, block, "dev_ptr", call.forwarder());
}

void register_host(Call& call, Address pointer, uint64_t size, unsigned flags) {
  constexpr unsigned kKnownFlags = 0x8000000f;
  call.log_arguments(CallRecord::Shape::kAllocate, pointer, 0, size);
  register_host_memory(call, pointer, size, call.forwarder());
  call.report_if_refused(size == 0, "sizeBytes", size, "must be positive");
  call.report_if_refused((flags & ~kKnownFlags) != 0, "flags", as_bits(flags), "has unknown bits");
}

void unregister_host(Call& call, Address pointer) {
  call.log_arguments(CallRecord::Shape::kRelease, pointer);
  unregister_host_memory(call, pointer, call.forwarder());
  call.report_null_if_refused(reinterpret_cast<void*>(pointer), "hostPtr");
}

// Programs also use this to ask whether memory is pinned.
void get_device_pointer(Call& call, Address* result, Address host, unsigned flags) {
  call.require_pointer(result, "devPtr");
  if (call.forward() && result) add_device_alias(call, host, *result);
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "must be 0");
  call.mark_as_probe();
}

}  // namespace

HIPCHECK_ALLOCATION_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
