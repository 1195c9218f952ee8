#include "validators/submit/releases.h"

#include <vector>

#include "validators/checks/handles/handles.h"
#include "validators/checks/handles/streams.h"
#include "validators/checks/leaks/leaks.h"
#include "validators/graphs/capture.h"
#include "validators/ordering/history.h"
#include "validators/ordering/host_wait.h"

namespace hipcheck {
namespace {

bool is_dropped_by_reset(const BlockRecord& block) {
  using enum BlockKind;
  return !block.has(kVariable) && block.kind != kSuballocation && block.kind != kEvent &&
         block.kind != kGraphExec && block.kind != kReservation && block.kind != kMapping &&
         block.kind != kPhysical;
}

}  // namespace

bool release_around(Check& check, Block block, const char* name, FunctionRef<bool()> forward) {
  if (!block) return forward();
  if (!Registry::begin_release(block, check.origin)) {
    report_second_release(check, *block, name);
    return forward();
  }
  if (!forward()) {
    Registry::undo_release(block);
    return false;
  }
  forget_history(block);
  registry().complete_release(check.thread, block);
  return true;
}

bool release_all_around(Check& check, std::vector<Block> blocks, FunctionRef<bool()> forward) {
  std::erase_if(blocks, [&](Block block) { return !Registry::begin_release(block, check.origin); });
  const bool succeeded = forward();
  for (const Block block : blocks) {
    if (succeeded) {
      registry().complete_release(check.thread, block);
    } else {
      Registry::undo_release(block);
    }
  }
  return succeeded;
}

void drop_device(Check& check, int device) {
  HostWait(device, StreamSet::kAll, Wait::kPromised).complete_if(true);
  std::vector<Block> dropped;
  registry().for_each_live([&](Block block) {
    if (block->device != device || !is_dropped_by_reset(*block)) return;
    // Host memory belongs to all devices, and outlasts a reset if there are others.
    if (is_host_visible(block->kind) && check.runtime.device_count() > 1) {
      block->flags |= kLeakIgnored;
    } else {
      dropped.push_back(block);
    }
  });
  report_dropped(dropped);
  for (const Block block : dropped) {
    if (block->kind == BlockKind::kStream) {
      abandon_capture(stream_of(block));
      ordering().destroy_stream(stream_of(block));
    }
    forget_history(block);
    registry().release(check.thread, block, check.origin, BlockState::kDroppedByReset);
  }
}

}  // namespace hipcheck
