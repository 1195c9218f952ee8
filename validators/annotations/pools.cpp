#include "validators/annotations/pools.h"

#include <fmt/core.h>

#include <map>
#include <mutex>

#include "report/support/words.h"
#include "validators/annotations/read_only.h"
#include "validators/registry/block_text.h"
#include "validators/registry/handles.h"

namespace hipcheck {
namespace {

struct PoolBlocks {
  std::mutex lock;
  std::map<uint64_t, Block> live;  // by base

  Block overlapping(uint64_t base, uint64_t bytes) const {
    const auto after = live.lower_bound(base + bytes);
    if (after == live.begin()) return {};
    const Block last = std::prev(after)->second;
    return last->base + last->size > base ? last : Block();
  }
};

Block live_memory(uint64_t address) {
  const Block block = registry().find(address);
  return block && block->is_live() ? block : Block();
}

void make_pool(Block block) {
  if (block->flags.fetch_or(kHasSuballocations) & kHasSuballocations) return;
  registry().forget_freed(block->base, block->size);  // the blocks of an earlier pool here
}

void free_all(ThreadState& thread, Block pool, const Origin& origin) {
  auto& blocks = per_process<PoolBlocks>();
  const std::lock_guard hold(blocks.lock);
  auto next = blocks.live.lower_bound(pool->base);
  while (next != blocks.live.end() && pool->contains(next->first)) {
    const bool is_own = next->second->parent == pool.id();
    if (is_own) registry().release(thread, next->second, origin);
    next = is_own ? blocks.live.erase(next) : std::next(next);
  }
  mark_writable(pool, pool->base, pool->size);
}

void report_on_block(Check& check, Rule rule, Block block, uint64_t address,
                     FunctionRef<std::string()> message) {
  check.report(rule, [&](Finding& finding) {
    finding.message = message();
    finding.details.push_back({"pointer", locate(address, *block)});
    add_provenance(finding, *block);
  });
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
  free_all(check.thread, pool, check.origin);
}

void allocate_from_pool(Check& check, uint64_t address, uint64_t bytes) {
  const Block pool = live_memory(address);
  // To the program, adjacent mappings are one pool, and its blocks span them.
  if (!pool || pool->kind == BlockKind::kMapping || bytes == 0) return;
  make_pool(pool);
  if (const uint64_t room = pool->size - (address - pool->base); bytes > room) {
    report_on_block(check, Rule::kRangePastEnd, pool, address, [&] {
      return fmt::format("the block reaches {} past the end of its pool", bytes_text(bytes - room));
    });
    bytes = room;
  }
  auto& blocks = per_process<PoolBlocks>();
  std::unique_lock hold(blocks.lock);
  while (const Block other = blocks.overlapping(address, bytes)) {
    blocks.live.erase(other->base);
    hold.unlock();
    if (other->parent == pool.id()) {
      report_on_block(check, Rule::kInvalidValue, other, address, [&] {
        return fmt::format("a new block of {} overlaps one that is still in use",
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
  // Blocks of no bytes are not tracked, so freeing one looks like this.
  if (!block) return;
  if (address != block->base && block->is_live()) {
    return report_on_block(check, Rule::kFreeInterior, block, address, [&] {
      return fmt::format("pointer is {} past the start of its block",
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

void end_annotations(ThreadState& thread, Block block) {
  free_all(thread, block, {block->freed_by, block->freed_at});
}

Block innermost_block(uint64_t address) {
  const Block part = registry().find(address, Space::kSuballocations);
  return part && part->is_live() ? part : live_memory(address);
}

}  // namespace hipcheck
