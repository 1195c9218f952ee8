// What a kernel's pointer arguments point to. Each finding is a warning at most, since a kernel
// need not use an argument.
#include <fmt/core.h>

#include <algorithm>

#include "validators/checks/arrays/textures.h"
#include "validators/checks/launches/launch.h"
#include "validators/checks/memory/pointers.h"
#include "validators/context/block_findings.h"
#include "validators/registry/mappings.h"
#include "validators/registry/peer_access.h"

namespace hipcheck {
namespace {

struct Argument {
  const Launch& launch;
  const PointerParameter& parameter;
  uint64_t address;
  int device;
};

// The block's allocation stack is part of the key, so each bad block of a launch is reported.
void report_argument(Check& check, Rule rule, Severity severity, const Argument& argument,
                     Block block, Describe describe) {
  report_on_block(check, rule, severity, {"pointer", argument.address, block}, describe,
                  block->allocated_at);
}

// A pointer to the start of a freed block may be the legal end pointer of a live block before it.
// If the kernel also gets that live block, nothing is reported; otherwise only a note.
void report_freed(Check& check, const Argument& argument, Block block, Space space) {
  const Block before = registry().live_block_ending_at(argument.address, space);
  if (before && std::ranges::any_of(argument.launch.addresses, [&](PassedAddress other) {
        return before->contains(other.address);
      })) {
    return;
  }
  report_argument(check, Rule::kKernelArgumentFreed, before ? Severity::kNote : Severity::kWarning,
                  argument, block, [&](Finding& finding) {
                    finding.message =
                        fmt::format("{} points to memory that {}", argument.parameter.label,
                                    block->state == BlockState::kFreed ? "was freed"
                                                                       : "hipDeviceReset dropped");
                    if (!before) return;
                    finding.details.push_back({"unless", "it is the end of " + describe(*before)});
                  });
}

void check_peer(Check& check, const Argument& argument, Block block) {
  // Other kinds are host memory, or have their own access rights.
  const bool needs_peer = block->kind == BlockKind::kDevice || block->kind == BlockKind::kSymbol;
  if (!needs_peer || per_process<PeerAccess>().is_enabled(argument.device, block->device)) return;
  if (const Block before = registry().live_block_ending_at(argument.address);
      before && before->device == argument.device) {
    return;
  }
  report_argument(
      check, Rule::kKernelArgumentNoPeer, Severity::kWarning, argument, block,
      [&](Finding& finding) {
        finding.message = fmt::format(
            "{} points to memory of GPU {}, but the kernel runs on GPU {} without peer "
            "access",
            argument.parameter.label, block->device, argument.device);
        finding.details.push_back(
            {"fix", fmt::format("call hipDeviceEnablePeerAccess({}, 0) while GPU {} is current",
                                block->device, argument.device)});
      });
}

void check_mapping(Check& check, const Argument& argument, Block mapping) {
  if (may_access(mapping, argument.device)) return;
  report_argument(
      check, Rule::kAccessNotGranted, Severity::kWarning, argument, mapping, [&](Finding& finding) {
        finding.message =
            fmt::format("{} points to memory to which hipMemSetAccess has given GPU {} no access",
                        argument.parameter.label, argument.device);
      });
}

// Reports a pointer to pageable memory that the device cannot access. Returns whether it did.
bool check_pageable(Check& check, const Argument& argument) {
  if (check.runtime.attribute(argument.device, DeviceAttribute::kPageableMemoryAccess) == 1 ||
      check.runtime.knows_memory(argument.address)) {
    return false;
  }
  const HostBuffer buffer = find_host_buffer(argument.address, 1, false, check.site);
  if (!is_program_memory(buffer.kind) || check.runtime.knows_memory(argument.address - 1)) {
    return false;
  }
  check.report(Rule::kKernelArgumentPageable, [&](Finding& finding) {
    finding.message = fmt::format("{} points to ordinary host memory, which GPU {} cannot reach",
                                  argument.parameter.label, argument.device);
    add_host_location(finding, check, "pointer", argument.address, buffer);
  });
  return true;
}

[[gnu::noinline]] void check_not_live(Check& check, const Argument& argument, Block block) {
  if (check_texture_argument(check, argument.parameter.label.c_str(), argument.address)) return;
  if (block && is_still_freed(check, block, argument.address)) {
    return report_freed(check, argument, block, Space::kMemory);
  }
  if (argument.address < kPageSize || registry().live_block_ending_at(argument.address)) return;
  uint64_t& harmless = launch_log_of(check.thread).checked_pointer_slot(argument.address);
  if (harmless != argument.address && !check_pageable(check, argument)) harmless = argument.address;
}

// For a block on another device, a mapping or an annotated pool. Returns false if the pointer is in
// a pool but in no live sub-allocation.
[[gnu::noinline]] bool check_special_block(Check& check, const Argument& argument, Block block) {
  if (block->device != argument.device) check_peer(check, argument, block);
  if (block->kind == BlockKind::kMapping) check_mapping(check, argument, block);
  if (!block->has(kHasSuballocations)) return true;
  const Block part = registry().find(argument.address, Space::kSuballocations);
  if (!part || part->parent != block.id()) return false;
  if (!part->is_live()) report_freed(check, argument, part, Space::kSuballocations);
  return part->is_live();
}

}  // namespace

[[gnu::flatten]] void check_launch_arguments(Check& check, const Launch& launch, int device,
                                             std::vector<Access>& accesses) {
  const Registry& blocks = registry();
  uint64_t previous_end = 0;
  AccessKind previous_use{};
  for (const PassedAddress passed : launch.addresses) {
    const Argument argument{launch, launch.parameter_of(passed), passed.address, device};
    if (!argument.parameter.is_pointer || argument.address == 0) continue;
    const Block block = blocks.find(argument.address);
    if (!block || !block->is_live()) [[unlikely]] {
      check_not_live(check, argument, block);
      continue;
    }
    if (block->device != device || block->has(kHasSuballocations) ||
        block->kind == BlockKind::kMapping) [[unlikely]] {
      if (!check_special_block(check, argument, block)) continue;
    }
    // A pointer into a block, followed by one of the same constness to its end, is a [begin, end)
    // pair. The second is then no access to the neighbour that happens to start there.
    const AccessKind kind =
        argument.parameter.read_only ? AccessKind::kKernelRead : AccessKind::kKernelUnknown;
    const bool ends_range = argument.address == previous_end && kind == previous_use;
    previous_end = ends_range ? 0 : block->base + block->size;
    previous_use = kind;
    if (ends_range) continue;
    accesses.emplace_back(block, Region{argument.address, 1}, kind,
                          argument.parameter.label.c_str());
  }
}

}  // namespace hipcheck
