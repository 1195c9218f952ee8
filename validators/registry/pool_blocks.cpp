#include "validators/registry/pool_blocks.h"

#include "validators/registry/read_only.h"

namespace hipcheck {

void empty_pool(RegistryThread& thread, Block pool, const Origin& origin) {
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

}  // namespace hipcheck
