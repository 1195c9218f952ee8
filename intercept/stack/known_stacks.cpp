#include "intercept/stack/known_stacks.h"

namespace hipcheck {

void KnownStacks::add(uintptr_t return_address, uintptr_t stack_pointer,
                      std::span<const Reading> readings, StackId stack) {
  if (hops_.is_full() || nodes_used_ + readings.size() >= nodes_.size()) clear();

  Hop::Key hop{stack_pointer, return_address};
  Node* fork = nullptr;
  for (Node* node = hops_.slot_for(hop).to; node; readings = readings.subspan(1)) {
    // Walks that agree so far read different words only if a page has since become readable.
    if (readings.empty() || readings.front().address != node->address) return clear();
    const uintptr_t seen = readings.front().value;
    fork = node;
    hop = {reinterpret_cast<uintptr_t>(node), seen};
    node = seen == node->value         ? node + 1
           : !node->other              ? nullptr
           : seen == node->other_value ? node->other
                                       : hops_.slot_for(hop).to;
  }

  Node* rest = &nodes_[nodes_used_];
  for (const Reading& reading : readings) nodes_[nodes_used_++] = {reading.address, reading.value};
  nodes_[nodes_used_++] = {&kEnd, stack};
  if (fork && !fork->other) {
    fork->other_value = hop.seen;
    fork->other = rest;
  } else {
    hops_.add({hop, rest});
  }
}

void KnownStacks::clear() {
  hops_.clear();
  nodes_used_ = 0;
}

}  // namespace hipcheck
