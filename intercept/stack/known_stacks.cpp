#include "intercept/stack/known_stacks.h"

#include <algorithm>

namespace hipcheck {

void KnownStacks::add(uintptr_t return_address, uintptr_t stack_pointer,
                      std::span<const Reading> readings, StackId stack) {
  if (hops_.is_full() || readings_used_ + readings.size() >= readings_.size()) clear();

  Hop::Key branch{stack_pointer, return_address};
  while (const Reading* known = hops_.slot_for(branch).to) {
    const auto same = [](const Reading& a, const Reading& b) {
      return a.address == b.address && a.value == b.value;
    };
    const auto [ours, theirs] = std::mismatch(readings.begin(), readings.end(), known, same);
    // Walks that agree so far part ways only if a page has since become readable, or ceased to be.
    if (ours == readings.end() || ours->address != theirs->address) return clear();
    branch = {reinterpret_cast<uintptr_t>(theirs), ours->value};
    readings = {ours + 1, readings.end()};
  }

  Reading* rest = &readings_[readings_used_];
  *std::copy(readings.begin(), readings.end(), rest) = {&kEnd, stack};
  readings_used_ += readings.size() + 1;
  hops_.add({branch, rest});
}

void KnownStacks::clear() {
  hops_.clear();
  readings_used_ = 0;
}

}  // namespace hipcheck
