#include "intercept/stack/known_stacks.h"

namespace hipcheck {

void KnownStacks::add(uintptr_t return_address, uintptr_t stack_pointer,
                      std::span<const Reading> readings, StackWalker& walker, StackId stack) {
  if (hops_.is_full() || nodes_used_ + readings.size() >= nodes_.size()) clear();

  Hop::Key hop{stack_pointer, return_address};
  Hop& root = hops_.slot_for(hop);
  uint64_t twins_seen = 0;
  Node* node = root.to;
  for (; node && !readings.empty(); readings = readings.subspan(1)) {
    const Reading& reading = readings.front();
    if (reading.address != node->address) break;
    if (node->accepts(reading.value, twins_seen)) {
      ++node;
      continue;
    }
    hop = {key_of(node), reading.value};
    Node* known = hops_.slot_for(hop).to;
    if (!known && node->twin_bit == 0 && root.twins_below_root < 64 && reading.is_return_address &&
        walker.have_same_rule(reading.value, node->value)) {
      node->twin_difference = reading.value ^ node->value;
      node->twin_bit = uint64_t{1} << root.twins_below_root++;
      twins_seen |= node->twin_bit;
      known = node + 1;
    }
    node = known;
  }
  // Walks that agree so far read different words only if a page has become readable; start again.
  if (node && (node->address != &kEnd || !readings.empty())) return clear();

  if (!node) {
    hops_.add({hop, &nodes_[nodes_used_]});
    for (const Reading& reading : readings)
      nodes_[nodes_used_++] = {reading.address, reading.value};
    node = &(nodes_[nodes_used_++] = {&kEnd, 1});
  }
  if (twins_seen) {
    hops_.add({.key = {key_of(node), twins_seen}, .stack = stack});
  } else {
    node->value = uintptr_t{stack} << 1 | 1;
  }
}

void KnownStacks::clear() {
  hops_.clear();
  nodes_used_ = 0;
}

}  // namespace hipcheck
