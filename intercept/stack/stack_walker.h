#pragma once
#include <array>
#include <cstddef>
#include <span>

#include "intercept/stack/cache_table.h"
#include "intercept/stack/frame_rule.h"

namespace hipcheck {

// A word of memory, and what it held.
struct Reading {
  const uintptr_t* address;
  uintptr_t value;
  bool is_return_address;
};

// Walks one thread's stack. A frame that has no unwind rule, or that the program has overwritten,
// ends the stack: nothing is guessed.
class StackWalker {
 public:
  static constexpr size_t kMostFrames = 128;  // the limit of num_callers
  static constexpr size_t kMostReadings = 3 * kMostFrames;

  struct Walk {
    std::span<const uintptr_t> frames;
    // Every word that the result depends on, besides the first two arguments of `walk`. Each
    // reading's address is determined by the values of earlier ones.
    std::span<const Reading> readings;
  };

  // The result is valid until the next walk.
  Walk walk(uintptr_t return_address, uintptr_t stack_pointer, const uintptr_t* frame_pointer,
            size_t depth);

  // Whether a walk reads the same words after either return address.
  bool have_same_rule(uintptr_t first, uintptr_t second);

  void forget_code() { rules_.clear(); }
  void forget_stack_memory() { readable_pages_.fill(0); }

 private:
  struct KnownRule {
    struct Key {
      uintptr_t return_address;
      uint64_t hash() const { return return_address; }
      bool operator==(const Key&) const = default;
    } key;
    // Not a FrameRule, whose initialisers would touch every page of the table.
    std::array<std::byte, sizeof(FrameRule)> rule;
  };

  FrameRule rule_for(uintptr_t return_address);
  bool is_readable(uintptr_t address);

  std::array<uintptr_t, 128> readable_pages_;  // a cache: each page's last address
  std::array<uintptr_t, kMostFrames> frames_;
  std::array<Reading, kMostReadings> readings_;
  CacheTable<KnownRule, 32768> rules_;
};

}  // namespace hipcheck
