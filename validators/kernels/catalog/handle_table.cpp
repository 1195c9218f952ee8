#include "validators/kernels/catalog/handle_table.h"

namespace hipcheck {

void HandleTable::set(uint64_t key, uint64_t value) {
  const std::lock_guard hold(lock_);
  if (2 * keys_ >= current_.load()->size()) grow();
  Slot& slot = current_.load()->slot_for(key);
  if (slot.key == 0) {
    if (key == 0 || value == 0) return;
    ++keys_;
  }
  slot.value = value;
  slot.key = key;
}

void HandleTable::grow() {
  constexpr int kFirstBits = 8;
  const Slots* old = current_;
  const int bits = old ? old->bits + 1 : kFirstBits;
  generations_.push_back(
      std::make_unique<Slots>(bits, std::make_unique<Slot[]>(size_t{1} << bits)));
  const Slots& larger = *generations_.back();
  keys_ = 0;
  for (size_t at = 0; old && at < old->size(); ++at) {
    const Slot& from = old->slots[at];
    if (from.value == 0) continue;
    Slot& to = larger.slot_for(from.key);
    to.key = from.key.load();
    to.value = from.value.load();
    ++keys_;
  }
  current_ = &larger;
}

}  // namespace hipcheck
