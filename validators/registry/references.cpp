#include "validators/registry/references.h"

namespace hipcheck {
namespace {

struct Count {
  SpinLock lock;
  uint64_t serial;
  uint64_t extra;
};

Count& count_of(Block block) { return per_process<SegmentedArray<Count>>().at(block.id()); }

}  // namespace

void add_reference(Block block) {
  Count& count = count_of(block);
  const std::lock_guard hold(count.lock);
  count.extra = count.serial == block->serial ? count.extra + 1 : 1;
  count.serial = block->serial;
}

bool drop_reference(Block block) {
  Count& count = count_of(block);
  const std::lock_guard hold(count.lock);
  if (count.serial != block->serial || count.extra == 0) return false;
  --count.extra;
  return true;
}

}  // namespace hipcheck
