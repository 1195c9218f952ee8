#include "base/per_process.h"

namespace hipcheck {
namespace {

struct FilledSlot {
  std::atomic<void*>* slot;
  FilledSlot* next;
};
constinit std::atomic<FilledSlot*> filled_slots{nullptr};

}  // namespace

void* create_per_process(std::atomic<void*>& slot, void* (*create)()) {
  auto* entry = new FilledSlot{&slot, filled_slots.load()};
  while (!filled_slots.compare_exchange_weak(entry->next, entry)) {
  }
  // If two threads race here, the loser's object is leaked.
  void* instance = nullptr;
  void* created = create();
  return slot.compare_exchange_strong(instance, created) ? created : instance;
}

void abandon_per_process_state() {
  for (FilledSlot* entry = filled_slots.exchange(nullptr); entry; entry = entry->next) {
    *entry->slot = nullptr;
  }
}

}  // namespace hipcheck
