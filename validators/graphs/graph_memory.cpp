#include "validators/graphs/graph_memory.h"

#include <algorithm>
#include <new>

#include "report/live/run.h"
#include "validators/checks/memory/release.h"
#include "validators/context/block_findings.h"

namespace hipcheck {
namespace {

Access whole(Block block, AccessKind kind) {
  return {block, {block->base, block->size}, kind, "dptr"};
}

}  // namespace

GraphAllocation::GraphAllocation(Check& check, const NewBlock& memory)
    : memory_(memory), block_(registry().add(check.thread, check.origin, memory)) {}

GraphAllocation::~GraphAllocation() {
  const Block block = live_block();
  try {
    if (block && !launched_) registry().release(thread_state(), block, {});
  } catch (const std::bad_alloc&) {
    mark_incomplete("out of memory");
  }
}

Block GraphAllocation::live_block() const {
  const Block block = block_.get();
  return block && block->is_live() ? block : Block();
}

NodeWork work_of_allocation(Check& check, uint64_t address, uint64_t size, int device) {
  if (address == 0 || size == 0) return {check.origin};
  return {check.origin,
          std::make_shared<GraphAllocation>(check, NewBlock{.kind = BlockKind::kGraphOwned,
                                                            .base = address,
                                                            .size = size,
                                                            .device = device,
                                                            .flags = kLeakIgnored})};
}

NodeWork work_of_free(Check& check, uint64_t address) {
  if (is_between_launches(address)) return {check.origin, FreeWork{address}};
  const Block block = check_release(check, Releaser::kFreeAsync, address, "dev_ptr");
  return block ? NodeWork{check.origin, FreeWork{block->base}} : NodeWork{check.origin};
}

bool is_between_launches(uint64_t address) {
  const Block block = registry().find(address);
  return block && block->kind == BlockKind::kGraphOwned && !block->is_live();
}

Access LaunchMemory::allocate(Check& check, const NodeWork::Allocation& allocation) {
  Block block = allocation->live_block();
  if (block && allocation->launched_) {
    left_over_ = block;
  } else {
    Allocated& made = allocated_.emplace_back(Allocated{allocation});
    if (!block) {
      if (const Block last = allocation->block_.get())
        made.last_free = {last->freed_by, last->freed_at};
      block = registry().add(check.thread, check.node, allocation->memory_);
      made.was_freed = true;
    }
    block->flags &= static_cast<uint16_t>(~kLeakIgnored);
    allocation->block_ = BlockRef(block);
    allocation->launched_ = true;
  }
  allocated_ids_.insert(block.id());
  return whole(block, AccessKind::kAllocate);
}

std::optional<Access> LaunchMemory::free(Check& check, uint64_t address) {
  const Block block = check_release(check, Releaser::kFreeAsync, address, "dptr");
  if (!block || !Registry::begin_release(block, check.node)) return std::nullopt;
  freed_.push_back(block);
  return whole(block, AccessKind::kFree);
}

bool LaunchMemory::frees_all_it_allocates() const {
  return freed_.size() == allocated_ids_.size() &&
         std::ranges::all_of(freed_, [&](Block block) { return is_temporary(block); });
}

void LaunchMemory::complete(Check& check) const {
  for (const Block block : freed_) registry().complete_release(check.thread, block);
}

void LaunchMemory::undo(Check& check) const {
  if (!check.is_explained()) explain_refusal(check);
  for (const Block block : freed_) Registry::undo_release(block);
  for (const Allocated& made : allocated_) {
    const Block block = made.allocation->live_block();
    if (!block) continue;
    if (made.was_freed) {
      registry().release(check.thread, block, made.last_free);
    } else {
      made.allocation->launched_ = false;
      block->flags |= kLeakIgnored;
    }
  }
}

void LaunchMemory::explain_refusal(Check& check) const {
  if (left_over_) {
    return check.report(Rule::kInvalidValue, [&](Finding& finding) {
      finding.message = "the graph cannot run again while memory from its last launch is allocated";
      finding.details = {
          {"memory", "is " + describe(*left_over_)},
          {"fix", "free it first, or instantiate with hipGraphInstantiateFlagAutoFreeOnLaunch"}};
      add_provenance(finding, *left_over_);
    });
  }
  if (!check.runtime.has(HipChange::kGraphMustFreeToRunAgain)) return;
  for (const Allocated& made : allocated_) {
    const Block block = made.allocation->live_block();
    if (!made.was_freed || !block) continue;
    return check.report(Rule::kApiError, [&](Finding& finding) {
      finding.message = "failed: this HIP runs a graph only once if it allocates and does not free";
      finding.details = {{"memory", "is " + describe(*block)},
                         {"fix", "give the graph a node that frees it"}};
      add_provenance(finding, *block);
    });
  }
}

}  // namespace hipcheck
