#pragma once
#include <array>
#include <span>

#include "intercept/stack/cache_table.h"
#include "intercept/stack/stack_walker.h"
#include "report/log/records.h"

namespace hipcheck {

// A cache of the stacks that this thread has walked. It recognises one by rereading the words that
// the walk read; unlike a walk's loads, these do not depend on one another. The walks form a trie:
// at the first word that differs, the search hops to the walk that saw that value there. A word is
// read only after all earlier ones have matched, so only if a real walk would read it too.
class KnownStacks {
 public:
  // Returns 0 for a stack not seen before.
  [[gnu::always_inline]] StackId find(uintptr_t return_address, uintptr_t stack_pointer) {
    uint64_t twins_seen = 0;
    const Node* node = hops_.slot_for({stack_pointer, return_address}).to;
    while (node) {
      uintptr_t seen = 0;
      const auto step = [&] {
        seen = *node->address;
        if (!node->accepts(seen, twins_seen)) return false;
        ++node;
        return true;
      };
      // NOLINTNEXTLINE(misc-redundant-expression): compilers do not unroll it themselves
      while (step() && step() && step() && step()) {
      }
      if (node->address == &kEnd) {
        return twins_seen ? hops_.slot_for({key_of(node), twins_seen}).stack : node->value >> 1;
      }
      node = hops_.slot_for({key_of(node), seen}).to;
    }
    return 0;
  }

  // `readings` are those of the walker's last walk.
  void add(uintptr_t return_address, uintptr_t stack_pointer, std::span<const Reading> readings,
           StackWalker& walker, StackId stack);
  void clear();

 private:
  // One word to compare. A twin is a second return address with the same unwind rule, as for two
  // calls in one function. Matching a twin sets a bit instead of taking a hop, which is hard to
  // predict.
  struct Node {
    const uintptr_t* address;
    uintptr_t value;
    uintptr_t twin_difference;
    uint64_t twin_bit;

    bool accepts(uintptr_t seen, uint64_t& twins_seen) const {
      if (twin_bit == 0) [[likely]] {
        return seen == value;
      }
      const uintptr_t difference = seen ^ value;
      const uint64_t if_different = -uint64_t{difference != 0};
      if (difference != (twin_difference & if_different)) return false;
      twins_seen |= twin_bit & if_different;
      return true;
    }
  };

  // An edge of the trie. The key is (stack pointer, return address) at a root, (Node, value seen)
  // at a branch, and (last Node, twins seen) for a finished stack.
  struct Hop {
    struct Key {
      uintptr_t from;
      uintptr_t seen;
      uint64_t hash() const { return from * 9 + seen; }
      bool operator==(const Key&) const = default;
    } key;
    Node* to;
    StackId stack;
    uint32_t twins_below_root;
  };

  static uintptr_t key_of(const Node* node) { return reinterpret_cast<uintptr_t>(node); }

  // A walk's last Node points to this sentinel and never matches, because its value is odd. The
  // value's other bits are the StackId for when no twin was seen.
  static constexpr uintptr_t kEnd = 0;

  size_t nodes_used_ = 0;
  CacheTable<Hop, 32768> hops_;
  alignas(64) std::array<Node, 65536> nodes_;
};

}  // namespace hipcheck
