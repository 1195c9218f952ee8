#include "validators/registry/mappings.h"

#include <algorithm>

#include "validators/geometry/region.h"
#include "validators/registry/block_state.h"

namespace hipcheck {
namespace {

struct MappingState {
  BlockRef physical;
  uint64_t readers = 0;  // see bit_of
  uint64_t writers = 0;
};

struct PhysicalState {
  uint64_t mappings = 0;
  bool was_retained = false;
};

// A bit for the host and for each device. The last devices share one.
constexpr int kLastBit = 63;

uint64_t bit_of(int device) {
  return uint64_t{1} << (std::clamp(device, Grant::kHost, kLastBit - 1) + 1);
}

void set_flag(Block block, uint16_t flag, bool is_set) {
  if (is_set) {
    block->flags |= flag;
  } else {
    block->flags &= ~flag;
  }
}

// A mapped handle is no leak: hipMemRetainAllocationHandle can recover it from the address.
void count_mapping(Block physical, int change) {
  if (!physical) return;
  const auto state = lock_state_of<PhysicalState>(physical);
  state->mappings += change;
  set_flag(physical, kLeakIgnored, state->mappings != 0 || state->was_retained);
}

}  // namespace

Block live_mapping_at(uint64_t address) {
  const Block block = registry().find(address);
  return block && block->is_live() && block->kind == BlockKind::kMapping ? block : Block();
}

std::vector<Block> mappings_in(uint64_t address, uint64_t size) {
  std::vector<Block> found;
  for (uint64_t at = address; at - address < size;) {
    const Block mapping = live_mapping_at(at);
    if (!mapping) break;
    found.push_back(mapping);
    at = mapping->base + mapping->size;
  }
  return found;
}

bool may_access(Block mapping, int device) {
  return (lock_state_of<MappingState>(mapping)->readers & bit_of(device)) != 0;
}

bool is_mapped(Block physical) { return lock_state_of<PhysicalState>(physical)->mappings != 0; }

void attach_physical(Block mapping, Block physical) {
  state_of<MappingState>(mapping).physical = BlockRef(physical);
  count_mapping(physical, 1);
}

void detach_physical(Block mapping) {
  count_mapping(state_of<MappingState>(mapping).physical.get(), -1);
}

void grant_access(uint64_t address, uint64_t size, const Grant& grant) {
  const uint64_t bit = bit_of(grant.device);
  const bool has_own_bit = bit >> kLastBit == 0;
  for (const Block block : mappings_in(address, size)) {
    const auto mapping = lock_state_of<MappingState>(block);
    if (has_own_bit && block->base >= address && fits(block->base - address, block->size, size)) {
      mapping->readers &= ~bit;
      mapping->writers &= ~bit;
    }
    if (grant.read) mapping->readers |= bit;
    if (grant.write) mapping->writers |= bit;
    set_flag(block, kNoAccess, mapping->readers == 0);
    set_flag(block, kReadOnly, mapping->writers == 0);
  }
}

void mark_retained(Block physical) {
  physical->flags |= kLeakIgnored;
  lock_state_of<PhysicalState>(physical)->was_retained = true;
}

void share_physical(Block physical) {
  physical->flags |= kShared;
  if (!is_mapped(physical)) return;
  registry().for_each_live([&](Block block) {
    if (block->kind != BlockKind::kMapping) return;
    const Block reservation = parent_of(block);
    if (reservation && state_of<MappingState>(block).physical.get() == physical) {
      reservation->flags |= kShared;
    }
  });
}

}  // namespace hipcheck
