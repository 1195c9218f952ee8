#include "validators/memory/release.h"

#include <fmt/core.h>

#include <vector>

#include "report/support/words.h"
#include "validators/deep/guards.h"
#include "validators/graphs/capture.h"
#include "validators/memory/leaks.h"
#include "validators/memory/place.h"
#include "validators/memory/registration.h"
#include "validators/ordering/streams.h"
#include "validators/registry/block_text.h"
#include "validators/registry/handles.h"

namespace hipcheck {
namespace {

enum class Fit : uint8_t { kRight, kTolerated, kWrong };

Fit fit_of(Releaser releaser, BlockKind kind) {
  using enum BlockKind;
  const bool frees = releaser == Releaser::kFree || releaser == Releaser::kFreeAsync;
  const Fit if_any_free = frees || releaser == Releaser::kHostFree ? Fit::kTolerated : Fit::kWrong;
  switch (kind) {
    case kDevice:
    case kManaged:
    case kStreamOrdered:
    case kGraphOwned:
    case kExternal:
      return frees ? Fit::kRight : if_any_free;
    case kPinned:
      return releaser == Releaser::kHostFree ? Fit::kRight : if_any_free;
    case kRegistered:
      return releaser == Releaser::kUnregister ? Fit::kRight : Fit::kWrong;
    case kIpc:
      return releaser == Releaser::kIpcClose ? Fit::kRight : Fit::kWrong;
    default:
      return Fit::kWrong;
  }
}

void report_on_block(Check& check, Rule rule, Block block, uint64_t pointer, const char* name,
                     FunctionRef<std::string()> message) {
  check.report(rule, [&](Finding& finding) {
    finding.message = message();
    finding.details.push_back({name, locate(pointer, *block)});
    add_provenance(finding, *block);
  });
}

void report_misfit(Check& check, Fit fit, Block block, uint64_t pointer, const char* name) {
  report_on_block(check, fit == Fit::kTolerated ? Rule::kFreeWrongKind : Rule::kFreeNotOwned, block,
                  pointer, name, [&] {
                    const char* function = release_function_of(block->kind);
                    return function ? fmt::format("{} must be released with {}", name, function)
                                    : fmt::format("{} is not the program's to release", name);
                  });
}

void check_untracked(Check& check, Releaser releaser, uint64_t pointer, const char* name) {
  for (const Block other :
       {registry().find_handle(pointer), registry().find(pointer, Space::kReservations)}) {
    if (other && other->is_live()) return report_misfit(check, Fit::kWrong, other, pointer, name);
  }
  if (check.runtime.knows_memory(pointer)) return;
  // Programs unregister without looking at whether registering worked.
  const bool excused = releaser == Releaser::kUnregister && has_failed_to_register(pointer);
  check.report(
      Rule::kFreeForeign, excused ? Severity::kWarning : Severity::kError, [&](Finding& finding) {
        finding.message =
            fmt::format("{} ({}) was not {}", name, hex(pointer),
                        releaser == Releaser::kUnregister ? "registered" : "allocated by HIP");
        if (const Block before = registry().find_just_before(pointer)) {
          finding.details.push_back({name, locate(pointer, *before)});
          return add_provenance(finding, *before);
        }
        add_host_location(finding, check, name, pointer,
                          find_host_buffer(pointer, 0, false, check.site));
      });
}

bool is_dropped_by_reset(const BlockRecord& block) {
  using enum BlockKind;
  return !block.has(kVariable) && block.kind != kSuballocation && block.kind != kEvent &&
         block.kind != kGraphExec && block.kind != kReservation && block.kind != kMapping &&
         block.kind != kPhysical;
}

}  // namespace

Block check_release(Check& check, Releaser releaser, uint64_t pointer, const char* name) {
  if (pointer == 0) return {};
  const Block block = registry().find(pointer);
  if (block && block->is_live()) [[likely]] {
    if (const Fit fit = fit_of(releaser, block->kind); fit != Fit::kRight) {
      report_misfit(check, fit, block, pointer, name);
      check.must_refuse |= fit == Fit::kWrong && block->has(kGuarded);
    }
    if (pointer != block->base) {
      report_on_block(check, Rule::kFreeInterior, block, pointer, name, [&] {
        return fmt::format("{} is {} past the start of its block", name,
                           bytes_text(pointer - block->base));
      });
    }
    return block;
  }
  check.must_refuse |= is_hidden(pointer);
  const bool unregisters_again = block && block->kind == BlockKind::kRegistered &&
                                 releaser == Releaser::kUnregister && pointer == block->base &&
                                 !has_failed_to_register(pointer) &&
                                 !check.runtime.knows_memory(pointer);
  if (unregisters_again || (block && is_still_freed(check, block, pointer))) {
    report_second_release(check, *block, name);
  } else {
    check_untracked(check, releaser, pointer, name);
  }
  return {};
}

const char* release_function_of(BlockKind kind) {
  using enum BlockKind;
  switch (kind) {
    case kDevice:
    case kManaged:
    case kExternal:
      return "hipFree";
    case kStreamOrdered:
    case kGraphOwned:
      return "hipFreeAsync or hipFree";
    case kPinned:
      return "hipHostFree";
    case kRegistered:
      return "hipHostUnregister";
    case kDeviceAlias:
      return "hipHostUnregister, by its host address";
    case kMapping:
      return "hipMemUnmap";
    case kIpc:
      return "hipIpcCloseMemHandle";
    case kReservation:
      return "hipMemAddressFree";
    case kArray:
      return "hipFreeArray";
    case kMipmappedArray:
      return "hipFreeMipmappedArray";
    case kPhysical:
      return "hipMemRelease";
    default:
      return nullptr;
  }
}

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
  registry().complete_release(check.thread, block);
  return true;
}

void drop_device(Check& check, int device) {
  ordering().host_waited_for_device(device, Wait::kPromised);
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
    registry().release(check.thread, block, check.origin, BlockState::kDroppedByReset);
  }
}

}  // namespace hipcheck
