#include "validators/registry/registry.h"

#include <new>
#include <utility>

#include "report/log/format.h"
#include "report/log/mirror.h"
#include "validators/registry/block_state.h"
#include "validators/registry/pool_blocks.h"

namespace hipcheck {
namespace {

// Records move between a thread's cache and the shared free list this many at a time.
constexpr size_t kBatch = 32;
constexpr BlockId kMaxRecords = BlockId{1} << 30;

struct Parent {
  BlockRef block;
};

constexpr Space space_of(BlockKind kind) {
  if (is_handle(kind)) return Space::kHandles;
  if (kind == BlockKind::kSuballocation) return Space::kSuballocations;
  return kind == BlockKind::kReservation ? Space::kReservations : Space::kMemory;
}

void move_batch(std::vector<BlockId>& from, std::vector<BlockId>& to) {
  to.insert(to.end(), from.end() - kBatch, from.end());
  from.resize(from.size() - kBatch);
}

}  // namespace

Block parent_of(Block block) {
  return block->parent ? state_of<Parent>(block).block.get() : Block();
}

Block Registry::find_just_before(uint64_t address) const {
  constexpr uint64_t kReach = uint64_t{64} << 10;
  constexpr uint64_t kSmallestAlignment = 256;
  for (uint64_t back = 1; back <= kReach && back <= address; back += kSmallestAlignment) {
    const Block block(index(Space::kMemory).near(address - back));
    if (block && block->is_live() && block->base <= address - back &&
        address - (block->base + block->size) < back + kSmallestAlignment) {
      return block;
    }
  }
  return {};
}

void Registry::restock(std::vector<BlockId>& unused) {
  const std::lock_guard hold(lock_);
  if (!unused_.empty()) return move_batch(unused_, unused);
  const BlockId first = end_id_;
  if (first > kMaxRecords) throw std::bad_alloc();
  block_table.at(first + kBatch);
  for (BlockId id = first + kBatch; id-- > first;) unused.push_back(id);
  end_id_ = first + kBatch;
}

Block Registry::create(RegistryThread& thread, const Origin& origin, const NewBlock& made) {
  std::vector<BlockId>& unused = thread.unused;
  if (unused.empty()) restock(unused);
  const Block block(unused.back());
  unused.pop_back();

  block->base = made.base;
  block->size = made.size;
  ++block->serial;
  block->pitch = made.pitch;
  block->allocated_at = origin.stack;
  block->allocated_by = origin.api;
  block->freed_at = 0;
  block->freed_by = 0;
  block->name = made.name;
  block->parent = made.parent;
  if (made.parent != 0) state_of<Parent>(block).block = BlockRef(Block(made.parent));
  block->flags.store(made.flags, std::memory_order_relaxed);
  block->device = static_cast<int16_t>(made.device);
  block->kind = made.kind;
  block->allocating_thread = static_cast<uint16_t>(thread.record.tid);
  block->state.store(BlockState::kLive, std::memory_order_release);
  save_to_log(Table::kBlocks, *block);
  if (is_device_storage(made.kind)) thread.usage.add(static_cast<int64_t>(made.size));
  return block;
}

void Registry::publish(RegistryThread& thread, Block block) {
  // The runtime has reused these addresses, so any live block there was freed without being seen.
  std::vector<Block> displaced;
  index(space_of(block->kind)).insert(block.id(), [&](BlockId id) {
    if (begin_release(Block(id), {})) displaced.emplace_back(id);
  });
  for (const Block gone : displaced) complete_release(thread, gone);
}

[[gnu::flatten]] Block Registry::add(RegistryThread& thread, const Origin& origin,
                                     const NewBlock& made) {
  const Block block = create(thread, origin, made);
  publish(thread, block);
  return block;
}

bool Registry::begin_release(Block block, const Origin& origin, BlockState state) {
  BlockState live = BlockState::kLive;
  if (!block->state.compare_exchange_strong(live, state)) return false;
  block->freed_at = origin.stack;
  block->freed_by = origin.api;
  block->freed_ms = now_ms();
  save_to_log(Table::kBlocks, *block);
  return true;
}

void Registry::rename(Block block, const char* name) {
  block->name = name ? intern_text(name) : 0;
  save_to_log(Table::kBlocks, *block);
}

void Registry::undo_release(Block block) {
  block->freed_at = 0;
  block->freed_by = 0;
  block->state = BlockState::kLive;
  save_to_log(Table::kBlocks, *block);
}

void Registry::complete_release(RegistryThread& thread, Block block) {
  if (block->has(kHasSuballocations | kHasReadOnlyRanges)) [[unlikely]] {
    empty_pool(thread, block, {block->freed_by, block->freed_at});
  }
  if (is_device_storage(block->kind)) {
    thread.usage.add(-static_cast<int64_t>(block->size), block->freed_ms);
  }
  const Space space = space_of(block->kind);
  auto& [ring, oldest] = thread.freed[static_cast<size_t>(space)];
  if (ring.size() < RegistryThread::kFreedBlocksKept) return ring.push_back(block.id());
  recycle(thread, space, std::exchange(ring[oldest], block.id()));
  oldest = (oldest + 1) % RegistryThread::kFreedBlocksKept;
  __builtin_prefetch(&block_table[ring[oldest]], 1);
}

void Registry::release(RegistryThread& thread, Block block, const Origin& origin,
                       BlockState state) {
  if (begin_release(block, origin, state)) complete_release(thread, block);
}

void Registry::recycle(RegistryThread& cache, Space space, BlockId id) {
  index(space).erase(id);
  block_table[id].state.store(BlockState::kUnused, std::memory_order_relaxed);
  save_to_log(Table::kBlocks, block_table[id]);
  cache.unused.push_back(id);
  if (cache.unused.size() >= 4 * kBatch) {
    const std::lock_guard hold(lock_);
    move_batch(cache.unused, unused_);
  }
}

void Registry::forget_freed(uint64_t base, uint64_t size) {
  for (const Space space : {Space::kMemory, Space::kSuballocations, Space::kReservations}) {
    index(space).erase_freed(base, size);
  }
}

void Registry::for_each_live(FunctionRef<void(Block)> visit) const {
  for (BlockId id = 1, end = end_id_; id < end; ++id) {
    if (const Block block(id); block->is_live()) visit(block);
  }
}

}  // namespace hipcheck
