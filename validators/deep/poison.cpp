#include "validators/deep/poison.h"

#include <algorithm>

namespace hipcheck {

void PoisonScan::add(uint64_t offset, std::span<const uint32_t> words) {
  for (const uint32_t word : words) {
    near_ += word - (kPoison - kLargestSum) <= 2 * kLargestSum;
    if (word == kPoison) [[unlikely]] {
      if (poisoned_ == 0) first_offset_ = offset;
      if (poisoned_++ == words_) ++leading_run_;
      longest_run_ = std::max(longest_run_, ++run_);
    } else {
      run_ = 0;
    }
    ++words_;
    offset += sizeof word;
  }
}

bool PoisonScan::found_unwritten() const {
  if (poisoned_ == 0) return false;
  const bool only_at_the_ends = poisoned_ == leading_run_ + run_;
  return poisoned_ == words_ || longest_run_ >= kShortestRun ||
         (only_at_the_ends && words_ >= kShortestArray);
}

}  // namespace hipcheck
