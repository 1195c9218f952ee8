#include "validators/ordering/vector_clock.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace hipcheck {
namespace {

using Node = VectorClock::Node;
using Tree = std::shared_ptr<const Node>;

constexpr unsigned kBitsPerLevel = 3;
constexpr unsigned kFanOut = 1 << kBitsPerLevel;

struct Slots {
  // A leaf has height 0. A child may be lower than its slot allows, and then covers only the
  // first streams of that slot.
  unsigned height = 0;
  std::array<uint64_t, kFanOut> ticks{};  // of a leaf
  std::array<Tree, kFanOut> children{};   // of any other node

  bool operator==(const Slots&) const = default;
  uint64_t streams_per_slot() const { return uint64_t{1} << (kBitsPerLevel * height); }
  bool covers(uint64_t stream) const { return stream < streams_per_slot() * kFanOut; }
  unsigned slot_of(uint64_t stream) const { return stream >> (kBitsPerLevel * height); }
  uint64_t within_slot(uint64_t stream) const { return stream & (streams_per_slot() - 1); }
};

}  // namespace

struct VectorClock::Node : Slots {
  explicit Node(Slots slots) : Slots(std::move(slots)) {}
  mutable std::atomic<Wait> waited{Wait::kNone};  // holds for every epoch in this subtree
};

namespace {

bool adds_nothing(const Tree& tree) { return !tree || tree->waited == Wait::kPromised; }

Tree with_tick(const Tree& tree, uint64_t stream, uint64_t tick) {
  Slots slots;
  if (tree && tree->covers(stream)) {
    slots = *tree;
  } else {
    while (!slots.covers(stream)) ++slots.height;
    slots.children[0] = tree;
  }
  const unsigned slot = slots.slot_of(stream);
  if (slots.height == 0) {
    slots.ticks[slot] = tick;
  } else {
    slots.children[slot] = with_tick(slots.children[slot], slots.within_slot(stream), tick);
  }
  return std::make_shared<const Node>(std::move(slots));
}

// Returns one of its arguments where it can, which keeps later joins short.
Tree joined(const Tree& first, const Tree& second) {
  if (first == second || adds_nothing(second)) return first;
  if (adds_nothing(first)) return second;
  if (first->height < second->height) return joined(second, first);
  Slots slots = *first;
  if (first->height > second->height) {
    slots.children[0] = joined(first->children[0], second);
  } else if (slots.height == 0) {
    std::ranges::transform(first->ticks, second->ticks, slots.ticks.begin(), std::ranges::max);
  } else {
    std::ranges::transform(first->children, second->children, slots.children.begin(), joined);
  }
  if (slots == *first) return first;
  return slots == *second ? second : std::make_shared<const Node>(std::move(slots));
}

std::optional<Epoch> find_in(const Node& node, uint64_t first_stream,
                             FunctionRef<bool(Epoch)> is_wanted) {
  for (unsigned slot = 0; slot < kFanOut; ++slot) {
    const Epoch epoch{node.ticks[slot], first_stream + slot * node.streams_per_slot()};
    if (epoch.tick != 0 && is_wanted(epoch)) return epoch;
    if (!node.children[slot]) continue;
    if (const auto found = find_in(*node.children[slot], epoch.stream, is_wanted)) return found;
  }
  return std::nullopt;
}

void mark_in(const Node& node, uint64_t first_stream, Wait wait, FunctionRef<void(Epoch)> mark) {
  Wait before = node.waited;
  if (before >= wait) return;
  for (unsigned slot = 0; slot < kFanOut; ++slot) {
    const Epoch epoch{node.ticks[slot], first_stream + slot * node.streams_per_slot()};
    if (epoch.tick != 0) mark(epoch);
    if (node.children[slot]) mark_in(*node.children[slot], epoch.stream, wait, mark);
  }
  while (before < wait && !node.waited.compare_exchange_weak(before, wait)) {
  }
}

}  // namespace

uint64_t VectorClock::tick_of(uint64_t stream) const {
  for (const Node* node = root_.get(); node && node->covers(stream);) {
    const unsigned slot = node->slot_of(stream);
    if (node->height == 0) return node->ticks[slot];
    stream = node->within_slot(stream);
    node = node->children[slot].get();
  }
  return 0;
}

void VectorClock::add(Epoch epoch) {
  if (tick_of(epoch.stream) < epoch.tick) root_ = with_tick(root_, epoch.stream, epoch.tick);
}

void VectorClock::add(const VectorClock& other) { root_ = joined(root_, other.root_); }

std::optional<Epoch> VectorClock::find(FunctionRef<bool(Epoch)> is_wanted) const {
  return root_ ? find_in(*root_, 0, is_wanted) : std::nullopt;
}

void VectorClock::mark_waited(Wait wait, FunctionRef<void(Epoch)> mark) const {
  if (root_) mark_in(*root_, 0, wait, mark);
}

}  // namespace hipcheck
