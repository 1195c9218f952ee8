#pragma once
#include <array>
#include <span>

#include "intercept/stack/cache_table.h"
#include "intercept/stack/stack_walker.h"
#include "report/log/records.h"

namespace hipcheck {

// Recognises a stack that this thread has walked before, by repeating the walk's readings. They do
// not wait for one another, as the steps of a walk do. The walks form a tree: at the first word
// that differs, the search hops to the rest of the walk that saw that value there. A word is read
// only after all before it have matched, so only if a walk would have read it too.
class KnownStacks {
 public:
  // Returns 0 for a stack not seen before.
  StackId find(uintptr_t return_address, uintptr_t stack_pointer) {
    const Node* node = hops_.slot_for({stack_pointer, return_address}).to;
    while (node) {
      uintptr_t seen = 0;
#pragma GCC unroll 8
      for (; (seen = *node->address) == node->value; ++node) {
      }
      if (node->address == &kEnd) return static_cast<StackId>(node->value);
      node = seen == node->other_value && node->other
                 ? node->other
                 : hops_.slot_for({reinterpret_cast<uintptr_t>(node), seen}).to;
    }
    return 0;
  }

  void add(uintptr_t return_address, uintptr_t stack_pointer, std::span<const Reading> readings,
           StackId stack);
  void clear();

 private:
  // One reading. The walk that first made it goes on in the next node, the second to pass here in
  // `other`, and later ones by a Hop.
  struct Node {
    const uintptr_t* address;
    uintptr_t value;
    uintptr_t other_value;
    Node* other;
  };

  struct Hop {
    struct Key {
      uintptr_t from;  // the Node that differed, or at the root the stack pointer
      uintptr_t seen;
      uint64_t hash() const { return from * 9 + seen; }
      bool operator==(const Key&) const = default;
    } key;
    Node* to;
  };

  // A walk's last Node reads this word. It never matches, because its value is the stack's id.
  static constexpr uintptr_t kEnd = 0;

  size_t nodes_used_ = 0;
  CacheTable<Hop, 32768> hops_;
  alignas(64) std::array<Node, 65536> nodes_;
};

}  // namespace hipcheck
