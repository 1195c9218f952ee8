#include "validators/graphs/footprint.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "report/options/options.h"
#include "validators/checks/launches/launch.h"
#include "validators/checks/transfers/checked_transfer.h"
#include "validators/graphs/branch_races.h"

namespace hipcheck {
namespace {

// Whether every change in the block's validity or access rights shows in its BlockRecord.
bool is_watchable(Block block) {
  return block && block->is_live() && block->kind != BlockKind::kMapping &&
         !block->has(kHasSuballocations | kHasReadOnlyRanges);
}

// Merges `next` into `kept` if their union is exact. `next` must not start before `kept`.
bool try_merge(Access& kept, const Access& next) {
  if (kept.block != next.block || kept.kind != next.kind) return false;
  Region& region = kept.region;
  if (region == next.region) return true;
  if (region.bytes() != region.width || next.region.bytes() != next.region.width ||
      next.region.base > region.end()) {
    return false;
  }
  region = {region.base, std::max(region.end(), next.region.end()) - region.base};
  return true;
}

}  // namespace

// Checks one step and fills step_accesses_ and step_blocks_. Returns whether the step is settled:
// the result stays valid while those blocks are unchanged.
bool Footprint::check_step(Check& check, const NodeWork& work, LaunchMemory& memory) {
  step_accesses_.clear();
  step_blocks_.clear();
  check.node = work.origin;
  check_replaced_blocks(check, work);
  bool is_settled = true;
  if (const auto* transfer = work.as<Transfer>()) {
    const CheckedTransfer checked(check, *transfer);
    step_accesses_.assign(checked.accesses().begin(), checked.accesses().end());
    step_blocks_.push_back(checked.dst().block);
    if (!transfer->is_fill()) step_blocks_.push_back(checked.src().block);
    may_signal_ |= host_can_poll_destination(checked);
    is_settled = checked.is_sound();
  } else if (const auto* kernel = work.as<KernelWork>()) {
    check_launch_arguments(check, kernel->launch, kernel->device, step_accesses_);
    for (const PassedAddress passed : kernel->launch.addresses) {
      if (passed.address == 0 || !kernel->launch.parameter_of(passed).is_pointer) continue;
      step_blocks_.push_back(registry().find(passed.address));
    }
  } else if (const auto* allocation = work.as<NodeWork::Allocation>()) {
    step_accesses_.push_back(memory.allocate(check, *allocation));
  } else if (const auto* free = work.as<FreeWork>()) {
    const auto access = memory.free(check, free->address);
    if (access) step_accesses_.push_back(*access);
    is_settled = access.has_value();
  } else if (const auto* values = work.as<NodeWork::Values>()) {
    for (const ValueOperation& operation : *values) check_value_operation(check, operation);
    is_settled = false;
  }
  check.node = {};
  return is_settled && std::ranges::all_of(step_blocks_, is_watchable);
}

void Footprint::check_all(Check& check, std::span<const Step> steps, LaunchMemory& memory) {
  std::vector<StepAccess> all, settled, unsettled;
  std::vector<BlockId> blocks;
  unsettled_steps_.clear();
  for (uint32_t step = 0; step < steps.size(); ++step) {
    const NodeWork* work = steps[step].active_work();
    if (!work) continue;
    const bool is_settled = check_step(check, *work, memory);
    for (const Access& access : step_accesses_) {
      if (!has_checked_races_) all.push_back({access, step});
      (is_settled ? settled : unsettled).push_back({access, step});
    }
    if (is_settled) {
      for (const Block block : step_blocks_) blocks.push_back(block.id());
    } else {
      unsettled_steps_.push_back(step);
    }
  }
  if (!std::exchange(has_checked_races_, true) && options().races) {
    check_branch_races(check, steps, all);
  }

  std::ranges::sort(blocks);
  blocks.erase(std::unique(blocks.begin(), blocks.end()), blocks.end());
  watched_.clear();
  for (const BlockId id : blocks) {
    const Block block(id);
    if (!memory.is_temporary(block)) watched_.push_back({&*block, block->serial, block->flags});
  }
  for (std::vector<StepAccess>* accesses : {&settled, &unsettled}) {
    std::erase_if(*accesses,
                  [&](const StepAccess& each) { return memory.is_temporary(each.access.block); });
  }
  settled_ = batches_of(steps, settled);
  unsettled_ = batches_of(steps, unsettled);
  // If the graph allocates or frees, an unsettled step cannot be rechecked without the others.
  is_current_ = memory.is_empty() || (memory.frees_all_it_allocates() && unsettled_steps_.empty());
}

void Footprint::check(Check& check, std::span<const Step> steps, LaunchMemory& memory) {
  if (!std::exchange(is_current_, false) ||
      !std::ranges::all_of(watched_, &Watched::is_unchanged)) {
    return check_all(check, steps, memory);
  }
  std::vector<StepAccess> accesses;
  for (const uint32_t step : unsettled_steps_) {
    check_step(check, *steps[step].work, memory);
    for (const Access& access : step_accesses_) accesses.push_back({access, step});
  }
  unsettled_ = batches_of(steps, accesses);
  is_current_ = true;
}

std::vector<AccessBatch> Footprint::batches_of(std::span<const Step> steps,
                                               std::span<const StepAccess> accesses) const {
  struct Keyed {
    std::tuple<Phase, StackId, BlockId, AccessKind, uint64_t> key;
    const StepAccess* access;
  };
  std::vector<Keyed> sorted;
  sorted.reserve(accesses.size());
  for (const StepAccess& each : accesses) {
    sorted.push_back({{phases_[each.step], steps[each.step].work->origin.stack,
                       each.access.block.id(), each.access.kind, each.access.region.base},
                      &each});
  }
  std::ranges::sort(sorted, {}, &Keyed::key);
  std::vector<AccessBatch> batches;
  for (const Keyed& keyed : sorted) {
    const auto& [access, step] = *keyed.access;
    const Origin node = steps[step].work->origin;
    if (batches.empty() || batches.back().phase != phases_[step] ||
        batches.back().node.stack != node.stack) {
      batches.push_back({phases_[step], node, {access}});
    } else if (!try_merge(batches.back().accesses.back(), access)) {
      batches.back().accesses.push_back(access);
    }
  }
  return batches;
}

}  // namespace hipcheck
