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
    const Reading* next = hops_.slot_for({stack_pointer, return_address}).to;
    while (next) {
      uintptr_t seen = 0;
#pragma GCC unroll 8
      for (; (seen = *next->address) == next->value; ++next) {
      }
      if (next->address == &kEnd) return static_cast<StackId>(next->value);
      next = hops_.slot_for({reinterpret_cast<uintptr_t>(next), seen}).to;
    }
    return 0;
  }

  void add(uintptr_t return_address, uintptr_t stack_pointer, std::span<const Reading> readings,
           StackId stack);
  void clear();

 private:
  struct Hop {
    struct Key {
      uintptr_t from;  // the Reading that differed, or at the root the stack pointer
      uintptr_t seen;
      uint64_t hash() const { return from * 9 + seen; }
      bool operator==(const Key&) const = default;
    } key;
    const Reading* to;
  };

  // A walk's last Reading is of this word. It never matches, because its value is the stack's id.
  static constexpr uintptr_t kEnd = 0;

  size_t readings_used_ = 0;
  CacheTable<Hop, 32768> hops_;
  std::array<Reading, 131072> readings_;
};

}  // namespace hipcheck
