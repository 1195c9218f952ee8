// The pattern in new device memory, and how to tell it from data.
#pragma once
#include <cstdint>
#include <span>

namespace hipcheck {

// A quiet NaN as a float and, repeated, as a double, so floating-point arithmetic propagates it
// unchanged. As an integer it is far from zero, from the limits and from the canonical NaNs.
inline constexpr uint32_t kPoison = 0x7ffaa5c3;

// Scans the 32-bit words that one copy reads, in order, for poison.
class PoisonScan {
 public:
  // A shorter run may be a struct's padding, or chance.
  static constexpr uint64_t kShortestRun = 4;
  // In a read of at least this many words, even a short run at either end counts as an off-by-one.
  static constexpr uint64_t kShortestArray = 32;
  // A word within this distance of kPoison may be poison to which integers were added.
  static constexpr uint32_t kLargestSum = 1 << 16;

  // `offset` is that of the first word, in bytes.
  void add(uint64_t offset, std::span<const uint32_t> words);

  bool found_unwritten() const;
  // Whether every word is poison plus a small number. One random word in 32,768 looks like that.
  bool found_sums() const { return words_ > 0 && near_ == words_; }

  uint64_t poisoned_bytes() const { return poisoned_ * sizeof kPoison; }
  uint64_t first_offset() const { return first_offset_; }

 private:
  uint64_t words_ = 0;
  uint64_t poisoned_ = 0;
  uint64_t near_ = 0;
  uint64_t leading_run_ = 0;
  uint64_t run_ = 0;
  uint64_t longest_run_ = 0;
  uint64_t first_offset_ = 0;
};

}  // namespace hipcheck
