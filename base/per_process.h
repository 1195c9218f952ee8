// State that is created on first use, is never destroyed, and starts afresh in a forked child.
#pragma once
#include <atomic>

namespace hipcheck {

void* create_per_process(std::atomic<void*>& slot, void* (*create)());

// Call in a forked child. The parent's objects may be locked or half updated, so they are leaked
// and created again on next use.
void abandon_per_process_state();

template <class T>
T& per_process() {
  static constinit std::atomic<void*> slot{nullptr};
  void* instance = slot.load(std::memory_order_acquire);
  if (!instance) [[unlikely]] {
    instance = create_per_process(slot, []() -> void* { return new T; });
  }
  return *static_cast<T*>(instance);
}

}  // namespace hipcheck
