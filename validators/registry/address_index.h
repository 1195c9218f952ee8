#pragma once
#include <array>
#include <atomic>
#include <cstdint>

#include "base/address_range.h"
#include "base/function_ref.h"
#include "base/segmented_array.h"
#include "base/spin_lock.h"
#include "report/log/records.h"

namespace hipcheck {

// A radix tree from address to block, with lock-free lookups. It has a slot for each megabyte, and
// splits a slot 16 ways only where two blocks share it.
class AddressIndex {
 public:
  using Displaced = FunctionRef<void(BlockId)>;

  AddressIndex();

  // The one block in the slot that holds `address`, or 0. It need not contain the address.
  BlockId near(uint64_t address) const {
    if (address >= kAddressLimit) return 0;
    const Slot* slots = gigabytes_[address >> kGigabyteBits].load(std::memory_order_acquire);
    if (!slots) return 0;
    uint32_t entry = slots[(address >> kSlotBits) % kSlotsPerGigabyte].load(kAcquire);
#pragma GCC unroll 5
    for (int bits = kSlotBits - kSplitBits; bits >= 0; bits -= kSplitBits) {
      if (entry < kIsNode) return entry;
      entry = nodes_[entry - kIsNode].slots[(address >> bits) % kWays].load(kAcquire);
    }
    return entry < kIsNode ? entry : 0;  // still a node if recycled meanwhile
  }

  // Maps the block's addresses to `id`, and calls `displaced` for each live block they overlap.
  void insert(BlockId id, Displaced displaced);
  // Removes the block from the slots that it still has.
  void erase(BlockId id);
  // Some live block that has any of these addresses, or 0. Takes no lock.
  BlockId any_live(uint64_t base, uint64_t size) const;
  // Removes the freed blocks that overlap this range.
  void erase_freed(uint64_t base, uint64_t size);

 private:
  using Slot = std::atomic<uint32_t>;  // a BlockId, or kIsNode plus the number of a node
  static constexpr auto kAcquire = std::memory_order_acquire;

  static constexpr int kGigabyteBits = 30;
  static constexpr int kStripeBits = 24;
  static constexpr int kSlotBits = 20;
  static constexpr int kSplitBits = 4;
  static constexpr uint64_t kSlotsPerGigabyte = 1 << (kGigabyteBits - kSlotBits);
  static constexpr uint64_t kWays = 1 << kSplitBits;
  static constexpr uint32_t kIsNode = uint32_t{1} << 31;

  struct alignas(64) Node {
    std::array<Slot, kWays> slots;
  };
  // Writers lock only the part of the address space that they change.
  struct alignas(64) Stripe {
    SpinLock lock;
    uint32_t free_node = 0;  // head of a free list, linked through each node's first slot
  };
  struct Span;
  struct Cell;

  static Span span_of(BlockId id);
  template <class Visit>
  void for_each_megabyte(Span span, bool create, Visit visit);
  template <class Visit>
  void for_each_part(const Cell& cell, uint32_t node, Span span, Visit visit);
  BlockId any_live_below(uint32_t entry, uint64_t base, int bits, Span span) const;
  void paint(const Cell& cell, Span span, BlockId id, Displaced displaced);
  template <class Matches>
  bool clear(const Cell& cell, Span span, Matches matches);
  uint32_t take_node(Stripe& stripe);
  void give_back_node(Stripe& stripe, uint32_t node);

  std::atomic<Slot*>* gigabytes_;
  SegmentedArray<Node> nodes_;
  std::array<Stripe, 251> stripes_;  // a prime, so that aligned arenas do not share one
  SpinLock growth_;
  Slot* spare_slots_ = nullptr;
  size_t spare_gigabytes_ = 0;
  std::atomic<uint32_t> node_count_{0};
};

}  // namespace hipcheck
