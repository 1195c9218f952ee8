#include "validators/checks/memory/pools.h"

#include <fmt/core.h>

#include <mutex>

#include "base/words.h"
#include "validators/checks/handles/handles.h"
#include "validators/context/block_findings.h"
#include "validators/registry/pool_blocks.h"
#include "validators/registry/read_only.h"

namespace hipcheck {
namespace {

Block live_memory(uint64_t address) {
  const Block block = registry().find(address);
  return block && block->is_live() ? block : Block();
}

void make_pool(Block block) {
  if (block->flags.fetch_or(kHasSuballocations) & kHasSuballocations) return;
  registry().forget_freed(block->base, block->size);  // drop the blocks of an earlier pool here
}

}  // namespace

void create_pool(uint64_t address, const char* name) {
  const Block pool = live_memory(address);
  if (!pool) return;
  if (name) Registry::rename(pool, name);
  if (pool->kind != BlockKind::kMapping) make_pool(pool);
}

void destroy_pool(Check& check, uint64_t address) {
  const Block pool = live_memory(address);
  if (!pool) return;
  pool->flags &= ~kHasSuballocations;
  empty_pool(check.thread, pool, check.origin);
}

void allocate_from_pool(Check& check, uint64_t address, uint64_t bytes) {
  const Block pool = live_memory(address);
  // Pools in hipMemMap memory are not tracked: their blocks may span adjacent mappings.
  if (!pool || pool->kind == BlockKind::kMapping || bytes == 0) return;
  make_pool(pool);
  if (const uint64_t room = pool->size - (address - pool->base); bytes > room) {
    report_on_block(check, Rule::kRangePastEnd, {"pointer", address, pool}, [&](Finding& finding) {
      finding.message =
          fmt::format("the block reaches {} past the end of its pool", bytes_text(bytes - room));
    });
    bytes = room;
  }
  auto& blocks = per_process<PoolBlocks>();
  std::unique_lock hold(blocks.lock);
  while (const Block other = blocks.overlapping(address, bytes)) {
    blocks.live.erase(other->base);
    hold.unlock();
    if (other->parent == pool.id()) {
      report_on_block(
          check, Rule::kInvalidValue, {"pointer", address, other}, [&](Finding& finding) {
            finding.message = fmt::format("a new block of {} overlaps one that is still in use",
                                          bytes_text(bytes));
          });
    }
    registry().release(check.thread, other, check.origin);
    hold.lock();
  }
  blocks.live[address] = registry().add(check.thread, check.origin,
                                        {.kind = BlockKind::kSuballocation,
                                         .base = address,
                                         .size = bytes,
                                         .device = pool->device,
                                         .parent = pool.id()});
}

void free_to_pool(Check& check, uint64_t address) {
  const Block pool = live_memory(address);
  if (!pool || !pool->has(kHasSuballocations)) return;
  const Block block = registry().find(address, Space::kSuballocations);
  // Not an error: zero-byte blocks are not tracked, so freeing one finds nothing.
  if (!block) return;
  if (address != block->base && block->is_live()) {
    return report_on_block(
        check, Rule::kFreeInterior, {"pointer", address, block}, [&](Finding& finding) {
          finding.message = fmt::format("pointer is {} past the start of its block",
                                        bytes_text(address - block->base));
        });
  }
  auto& blocks = per_process<PoolBlocks>();
  std::unique_lock hold(blocks.lock);
  const bool was_live = blocks.live.erase(address) != 0;
  hold.unlock();
  if (!was_live) return report_second_release(check, *block, "pointer");
  mark_writable(pool, block->base, block->size);
  registry().release(check.thread, block, check.origin);
}

Block innermost_block(uint64_t address) {
  const Block part = registry().find(address, Space::kSuballocations);
  return part && part->is_live() ? part : live_memory(address);
}

}  // namespace hipcheck
