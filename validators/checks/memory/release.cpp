#include "validators/checks/memory/release.h"

#include <fmt/core.h>

#include <vector>

#include "base/words.h"
#include "validators/checks/handles/handles.h"
#include "validators/checks/memory/pointers.h"
#include "validators/context/block_findings.h"
#include "validators/deep/guarded_blocks.h"
#include "validators/registry/registrations.h"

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

void report_misfit(Check& check, Fit fit, Block block, uint64_t pointer, const char* name) {
  report_on_block(check, fit == Fit::kTolerated ? Rule::kFreeWrongKind : Rule::kFreeNotOwned,
                  {name, pointer, block}, [&](Finding& finding) {
                    const char* function = release_function_of(block->kind);
                    finding.message =
                        function ? fmt::format("{} must be released with {}", name, function)
                                 : fmt::format("{} is not the program's to release", name);
                  });
}

void check_untracked(Check& check, Releaser releaser, uint64_t pointer, const char* name) {
  for (const Block other :
       {registry().find_handle(pointer), registry().find(pointer, Space::kReservations)}) {
    if (other && other->is_live()) return report_misfit(check, Fit::kWrong, other, pointer, name);
  }
  if (check.runtime.knows_memory(pointer)) return;
  // Only a warning if the registration failed: programs often unregister without checking.
  const bool excused = releaser == Releaser::kUnregister && registrations().has_failed(pointer);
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
      report_on_block(check, Rule::kFreeInterior, {name, pointer, block}, [&](Finding& finding) {
        finding.message = fmt::format("{} is {} past the start of its block", name,
                                      bytes_text(pointer - block->base));
      });
    }
    return block;
  }
  check.must_refuse |= is_in_guard_zone(pointer);
  const bool unregisters_again = block && block->kind == BlockKind::kRegistered &&
                                 releaser == Releaser::kUnregister && pointer == block->base &&
                                 !registrations().has_failed(pointer) &&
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

}  // namespace hipcheck
