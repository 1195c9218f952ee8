#include "validators/registry/address_index.h"

#include <algorithm>

#include "report/log/log.h"

namespace hipcheck {

// Both ends are included.
struct AddressIndex::Span {
  uint64_t first;
  uint64_t last;

  static Span of(uint64_t base, uint64_t size) {
    return {base, base + std::min(size - 1, kAddressLimit)};
  }
  Span within(Span other) const {
    return {std::max(first, other.first), std::min(last, other.last)};
  }
  bool covers(Span other) const { return first <= other.first && other.last <= last; }
  bool meets(Span other) const { return first <= other.last && other.first <= last; }
};

// A slot and the addresses that it stands for.
struct AddressIndex::Cell {
  Stripe& stripe;
  Slot& slot;
  uint64_t base;
  int bits;

  Span span() const { return {base, base + (uint64_t{1} << bits) - 1}; }
};

AddressIndex::AddressIndex()
    : gigabytes_(static_cast<std::atomic<Slot*>*>(
          map_pages((kAddressLimit >> kGigabyteBits) * sizeof(Slot*)))) {}

AddressIndex::Span AddressIndex::span_of(BlockId id) {
  const BlockRecord& block = block_table[id];
  const bool by_handle = is_handle(block.kind) || block.size == 0;
  return Span::of(block.base, by_handle ? 1 : block.size);
}

template <class Visit>
void AddressIndex::for_each_megabyte(Span span, bool create, Visit visit) {
  const uint64_t last = std::min(span.last, kAddressLimit - 1);
  for (uint64_t at = span.first >> kSlotBits << kSlotBits; at <= last;) {
    std::atomic<Slot*>& gigabyte = gigabytes_[at >> kGigabyteBits];
    if (!gigabyte.load(kAcquire)) [[unlikely]] {
      if (!create) {
        at = ((at >> kGigabyteBits) + 1) << kGigabyteBits;
        continue;
      }
      const std::lock_guard hold(growth_);
      if (spare_gigabytes_ == 0) {
        constexpr size_t kAtOnce = 64;
        spare_slots_ = static_cast<Slot*>(map_pages(kAtOnce * kSlotsPerGigabyte * sizeof(Slot)));
        spare_gigabytes_ = kAtOnce;
      }
      if (!gigabyte) gigabyte = spare_slots_ + --spare_gigabytes_ * kSlotsPerGigabyte;
    }
    Slot* slots = gigabyte.load(kAcquire);
    const uint64_t stripe_number = at >> kStripeBits;
    Stripe& stripe = stripes_[stripe_number % stripes_.size()];
    const std::lock_guard hold(stripe.lock);
    for (; at <= last && at >> kStripeBits == stripe_number; at += uint64_t{1} << kSlotBits) {
      visit(Cell{stripe, slots[(at >> kSlotBits) % kSlotsPerGigabyte], at, kSlotBits});
    }
  }
}

template <class Visit>
void AddressIndex::for_each_part(const Cell& cell, uint32_t node, Span span, Visit visit) {
  const int bits = cell.bits - kSplitBits;
  const Span inside = span.within(cell.span());
  auto& slots = nodes_[node - kIsNode].slots;
  for (uint64_t part = inside.first >> bits; part <= inside.last >> bits; ++part) {
    visit(Cell{cell.stripe, slots[part % kWays], part << bits, bits});
  }
}

uint32_t AddressIndex::take_node(Stripe& stripe) {
  if (const uint32_t node = stripe.free_node) {
    stripe.free_node = nodes_[node - kIsNode].slots[0].exchange(0, std::memory_order_relaxed);
    return node;
  }
  const uint32_t number = node_count_++;
  nodes_.at(number);
  return kIsNode + number;
}

void AddressIndex::give_back_node(Stripe& stripe, uint32_t node) {
  auto& slots = nodes_[node - kIsNode].slots;
  for (Slot& slot : slots) slot.store(0, std::memory_order_relaxed);
  slots[0].store(stripe.free_node, std::memory_order_relaxed);
  stripe.free_node = node;
}

void AddressIndex::paint(const Cell& cell, Span span, BlockId id, Displaced displaced) {
  uint32_t entry = cell.slot.load(std::memory_order_relaxed);
  if (entry != 0 && entry < kIsNode) {
    const Span other = span_of(entry).within(cell.span());
    if (span.meets(other) && block_table[entry].is_live()) displaced(entry);
    // A block whose start is overwritten has been replaced, so do not split the slot for its tail.
    if (!span.covers(other) && !span.covers({span_of(entry).first, span_of(entry).first})) {
      const uint32_t node = take_node(cell.stripe);
      for_each_part(cell, node, other,
                    [&](const Cell& part) { part.slot.store(entry, std::memory_order_relaxed); });
      cell.slot.store(node, std::memory_order_release);
      entry = node;
    }
  }
  if (entry < kIsNode) return cell.slot.store(id, std::memory_order_release);
  for_each_part(cell, entry, span, [&](const Cell& part) { paint(part, span, id, displaced); });
  if (span.covers(cell.span())) {
    cell.slot.store(id, std::memory_order_release);
    give_back_node(cell.stripe, entry);
  }
}

// Returns whether it emptied the slot.
template <class Matches>
bool AddressIndex::clear(const Cell& cell, Span span, Matches matches) {
  const uint32_t entry = cell.slot.load(std::memory_order_relaxed);
  if (entry < kIsNode) {
    if (entry == 0 || !matches(entry)) return false;
    cell.slot.store(0, std::memory_order_relaxed);
    return true;
  }
  bool emptied_a_part = false;
  for_each_part(cell, entry, span,
                [&](const Cell& part) { emptied_a_part |= clear(part, span, matches); });
  const auto& slots = nodes_[entry - kIsNode].slots;
  if (!emptied_a_part || std::any_of(slots.begin(), slots.end(), [](const Slot& slot) {
        return slot.load(std::memory_order_relaxed) != 0;
      })) {
    return false;
  }
  cell.slot.store(0, std::memory_order_relaxed);
  give_back_node(cell.stripe, entry);
  return true;
}

[[gnu::flatten]] void AddressIndex::insert(BlockId id, Displaced displaced) {
  const Span span = span_of(id);
  for_each_megabyte(span, true, [&](const Cell& cell) { paint(cell, span, id, displaced); });
}

[[gnu::flatten]] void AddressIndex::erase(BlockId id) {
  const Span span = span_of(id);
  for_each_megabyte(span, false, [&](const Cell& cell) {
    clear(cell, span, [id](BlockId found) { return found == id; });
  });
}

// `entry` stands for the 2^bits addresses from `base`.
BlockId AddressIndex::any_live_below(uint32_t entry, uint64_t base, int bits, Span span) const {
  if (entry < kIsNode) {
    return entry != 0 && block_table[entry].is_live() && span.meets(span_of(entry)) ? entry : 0;
  }
  const Span inside = span.within(Span::of(base, uint64_t{1} << bits));
  bits -= kSplitBits;
  if (bits < 0) return 0;  // a node that was recycled meanwhile
  for (uint64_t part = inside.first >> bits; part <= inside.last >> bits; ++part) {
    const uint32_t finer = nodes_[entry - kIsNode].slots[part % kWays].load(kAcquire);
    if (const BlockId live = any_live_below(finer, part << bits, bits, span)) return live;
  }
  return 0;
}

BlockId AddressIndex::any_live(uint64_t base, uint64_t size) const {
  if (size == 0) return 0;
  const Span span = Span::of(base, size);
  const uint64_t last = std::min(span.last, kAddressLimit - 1);
  for (uint64_t at = span.first >> kSlotBits << kSlotBits; at <= last;) {
    const Slot* slots = gigabytes_[at >> kGigabyteBits].load(kAcquire);
    const uint32_t entry = slots ? slots[(at >> kSlotBits) % kSlotsPerGigabyte].load(kAcquire) : 0;
    if (const BlockId live = any_live_below(entry, at, kSlotBits, span)) return live;
    const int step = slots ? kSlotBits : kGigabyteBits;
    at = ((at >> step) + 1) << step;
  }
  return 0;
}

void AddressIndex::erase_freed(uint64_t base, uint64_t size) {
  if (size == 0) return;
  const Span span = Span::of(base, size);
  for_each_megabyte(span, false, [&](const Cell& cell) {
    clear(cell, span, [&](BlockId found) {
      return !block_table[found].is_live() && span.meets(span_of(found));
    });
  });
}

}  // namespace hipcheck
