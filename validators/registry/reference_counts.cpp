#include "validators/registry/reference_counts.h"

#include "validators/registry/block_state.h"

namespace hipcheck {
namespace {

struct ExtraReferences {
  uint64_t count = 0;
};

}  // namespace

void add_reference(Block block) { ++lock_state_of<ExtraReferences>(block)->count; }

bool drop_reference(Block block) {
  const auto extra = lock_state_of<ExtraReferences>(block);
  if (extra->count == 0) return false;
  --extra->count;
  return true;
}

}  // namespace hipcheck
