#include "intercept/decode/guarded_memory.h"

#include <cstdlib>
#include <new>

#include "intercept/runtime/device_bytes.h"
#include "intercept/runtime/guard_pages.h"
#include "intercept/runtime/hsa.h"
#include "intercept/runtime/last_error.h"
#include "intercept/runtime/quarantine.h"
#include "report/live/run.h"
#include "validators/deep/guarded_blocks.h"
#include "validators/graphs/capture.h"
#include "validators/ordering/host_wait.h"

namespace hipcheck {
namespace {

constexpr uint64_t kPromisedAlignment = 256;
constexpr uint64_t kLargestGuarded = uint64_t{1} << 46;

struct Placement {
  Backing backing;
  uint64_t address;
};

std::optional<Placement> place_before_guard_page(const NewBlock& block) {
  const uint64_t bytes = round_up(block.size, options().guard_alignment);
  const auto backing =
      map_between_guard_pages(block.device, bytes + (options().deep ? options().redzone : 0));
  if (!backing) return std::nullopt;
  return Placement{*backing, backing->base + backing->bytes - bytes};
}

std::optional<Placement> place_between_redzones(const NewBlock& block, unsigned flags) {
  // The runtime page-aligns large blocks, and programs that share them with a NIC rely on that.
  const uint64_t before =
      round_up(options().redzone, block.size < kPageSize ? kPromisedAlignment : kPageSize);
  Backing backing{0, before + block.size + options().redzone, block.device};
  backing.held_bytes = loaded_runtime.has(HipChange::kFreeMemoryComesFromTheDriver)
                           ? round_up(backing.bytes, kPageSize)
                           : backing.bytes;
  if (InternalHipCalls()(Api::hipExtMallocWithFlags, &backing.base, backing.bytes, flags) !=
      hip::kSuccess) {
    return std::nullopt;
  }
  return Placement{backing, backing.base + before};
}

std::optional<Placement> place(const NewBlock& block, unsigned flags) {
  // Virtual memory is never fine-grained.
  if (options().guard_pages && flags == 0) {
    if (const auto placement = place_before_guard_page(block)) return placement;
  }
  return options().deep ? place_between_redzones(block, flags) : std::nullopt;
}

// Frees a dummy block on the same device, which waits and fails exactly as the real hipFree would.
hip::Status wait_as_free_does(int current_device, int device) {
  const InternalHipCalls call;
  Address stand_in = 0;
  if (device != current_device) call(Api::hipSetDevice, device);
  hip::Status status = call(Api::hipMalloc, &stand_in, uint64_t{1});
  if (status == hip::kErrorOutOfMemory) status = call(Api::hipDeviceSynchronize);
  if (device != current_device) call(Api::hipSetDevice, current_device);
  return stand_in ? call(Api::hipFree, stand_in) : status;
}

void inspect_at_exit() {
  as_hipcheck([] { guarded_blocks().inspect_all(std::nullopt, {}); });
}

// Created after the runtime has started, so that its atexit handler runs before the runtime's.
struct GuardedMemory {
  GuardedMemory() {
    std::atexit(inspect_at_exit);
    if (!hsa::symbol("hsa_memory_copy")) {
      add_remark("no redzones or poison were written: this HIP does not run on HSA");
    }
  }
  StagedDeviceBytes bytes;
};

}  // namespace

Block allocate_guarded(Call& call, NewBlock block, unsigned flags) {
  if (block.size == 0 || block.size > kLargestGuarded || call.error()) return {};
  // During a capture, substitute calls might not be refused or allowed as the original would be.
  if (any_capture_in_progress()) {
    add_remark("an allocation during a capture was given no redzones or guard page");
    return {};
  }
  auto placement = place(block, flags);
  if (!placement && options().deep && empty_quarantine(call.origin)) {
    placement = place(block, flags);
  }
  if (!placement) {
    add_remark("a device allocation could not be given redzones or a guard page");
    return {};
  }
  block.base = placement->address;
  block.flags |= kGuarded;
  call.log_arguments(CallRecord::Shape::kAllocate, block.base, 0, block.size);
  const Block added = registry().add(call.thread, call.origin, block);
  guarded_blocks().add(added, placement->backing, per_process<GuardedMemory>().bytes);
  call.answer(hip::kSuccess);
  return added;
}

bool free_guarded(Call& call, Block block) {
  if (call.is_refused()) return call.forward();
  const auto guarded = guarded_blocks().around(block->base);
  const HostWait wait(block->device, StreamSet::kAll, Wait::kIncidental);
  const hip::Status status = wait_as_free_does(call.device(), block->device);
  if (wait.complete_if(status == hip::kSuccess) && guarded) {
    const std::vector<Backing> evicted = guarded_blocks().quarantine(block->base, call.origin);
    if (guarded->backing.has_guard_pages()) unmap_guarded(guarded->backing);
    release_backings(evicted);
  }
  return call.answer(status);
}

void drop_guarded(Call& call) {
  InternalHipCalls()(Api::hipDeviceSynchronize);
  guarded_blocks().inspect_all(call.device(), call.origin);
  empty_quarantine(call.origin);
  for (const Backing& backing : guarded_blocks().forget_device(call.device())) {
    // A reset drops ordinary memory, but not mappings.
    if (!backing.has_guard_pages()) continue;
    unmap_guarded(backing);
    free_guarded_addresses(backing);
  }
}

}  // namespace hipcheck
