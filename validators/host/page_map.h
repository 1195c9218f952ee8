// A cache of what is known about each page, from the mmap hooks and earlier lookups. glibc's own
// mmap calls bypass the hooks, so the cache may show that an access is valid, but never invalid.
#pragma once
#include <array>
#include <atomic>
#include <cstdint>

#include "base/address_range.h"
#include "base/sparse_table.h"
#include "base/spin_lock.h"

namespace hipcheck {

class PageFacts {
 public:
  enum Flag : uint64_t {
    kReadable = 1 << 1,
    kWritable = 1 << 2,
    kAccessKnown = 1 << 3,
    kByProgram = 1 << 4,  // detail(): the caller of mmap, which may still be the runtime
    kByRuntime = 1 << 5,
    kByHipcheck = 1 << 6,
    kInModule = 1 << 7,  // detail(): its GlobalSymbols
  };
  static constexpr uint64_t kAccess = kReadable | kWritable | kAccessKnown;
  static constexpr uint64_t kHooked = kByProgram | kByRuntime | kByHipcheck;

  static constexpr uint64_t access(bool readable, bool writable) {
    return kAccessKnown | (readable || writable ? uint64_t{kReadable} : 0) |
           (writable ? uint64_t{kWritable} : 0);
  }

  constexpr explicit PageFacts(uint64_t flags = 0, uintptr_t detail = 0)
      : bits_(flags | detail << 8) {}
  uint64_t bits() const { return bits_; }
  bool has(uint64_t any_of) const { return (bits_ & any_of) != 0; }
  bool allows(bool write) const { return has(write ? kWritable : kReadable); }
  uintptr_t detail() const { return bits_ >> 8; }

 private:
  uint64_t bits_;
};

// A radix tree like a page table: an entry describes its whole range or points to a child node, so
// a huge range costs little. Empty nodes are recycled. No operation blocks, so the hooks may run in
// a signal handler or while other threads are stopped.
class PageMap {
 public:
  struct Run {
    PageFacts facts;
    uintptr_t end;  // the facts are the same at least up to here
  };
  Run at(uintptr_t address) const {
    if (address >= kAddressLimit) return {PageFacts(), UINTPTR_MAX};
    while (true) {
      // As with a seqlock, retry if a node was recycled during the descent.
      const uint64_t recycled = recycled_.load(std::memory_order_acquire);
      int shift = kRootShift;
      uint64_t entry = root_.slot_for(address, shift).load(std::memory_order_acquire);
      while ((entry & kChild) && shift > kPageShift) {
        shift -= kFanOutBits;
        entry = child_of(entry).slot_for(address, shift).load(std::memory_order_acquire);
      }
      if (recycled == recycled_.load(std::memory_order_acquire)) [[likely]] {
        return {PageFacts(entry), ((address >> shift) + 1) << shift};
      }
    }
  }

  // These apply to every page that `range` touches.
  void set(AddressRange range, PageFacts facts) { update(range, 0, facts.bits()); }
  void set_access(AddressRange range, uint64_t access) {
    update(range, ~PageFacts::kAccess, access);
  }

  // Changes with every update.
  uint64_t version() const { return version_.load(std::memory_order_acquire); }

  // Discards the state of other threads' updates, which never finish in a forked child.
  void reset_in_child();

 private:
  static constexpr int kFanOutBits = 6;
  static constexpr size_t kFanOut = 1 << kFanOutBits;
  static constexpr int kRootShift = 42;
  static constexpr int kPageShift = 12;
  static constexpr uint64_t kChild = 1;
  static constexpr uint64_t kDoomed = 2;  // with kChild: about to be unlinked, unless written to

  using Slot = std::atomic<uint64_t>;
  struct Node {
    mutable std::array<Slot, kFanOut> slots;
    Node* next_unused;

    Slot& slot_for(uintptr_t address, int shift) const {
      return slots[(address >> shift) % kFanOut];
    }
  };

  static Node& child_of(uint64_t entry) {
    return *reinterpret_cast<Node*>(entry & ~(kChild | kDoomed));
  }

  void update(AddressRange range, uint64_t keep, uint64_t add);
  void update(Node& node, int shift, uintptr_t begin, uintptr_t end, uint64_t keep, uint64_t add);
  uint64_t split(uint64_t entry);
  void unlink_if_empty(Slot& slot, uint64_t entry);
  void recycle_unlinked();

  Node root_{};
  SparseTable<Node, 26, 7> nodes_;
  std::atomic<uint64_t> node_count_{0};
  std::atomic<uint64_t> recycled_{0};

  alignas(64) std::atomic<uint32_t> updaters_{0};
  SpinLock unused_lock_;      // try_lock only
  Node* unlinked_ = nullptr;  // not yet reusable: a running update may be inside them
  Node* unused_ = nullptr;
  alignas(64) std::atomic<uint64_t> version_{0};
};

extern constinit PageMap page_map;

}  // namespace hipcheck
