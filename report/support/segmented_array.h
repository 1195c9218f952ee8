#pragma once
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "report/support/pages.h"
#include "report/support/spin_lock.h"

namespace hipcheck {

// An array of zeroed elements that grows by segments of doubling size. Elements never move, so
// readers take no lock. `map` supplies each segment, in order.
template <class T, void* (*map)(size_t bytes) = map_pages, uint32_t kFirstSegment = 256>
class SegmentedArray {
  static_assert(std::has_single_bit(kFirstSegment));

 public:
  T& operator[](uint32_t index) const {
    const uint64_t shifted = uint64_t{index} + kFirstSegment;
    const int top_bit = std::bit_width(shifted) - 1;
    return segments_[top_bit - kFirstBit].load(
        std::memory_order_relaxed)[shifted ^ (uint64_t{1} << top_bit)];
  }

  uint64_t capacity() const { return capacity_.load(std::memory_order_acquire); }

  // Makes room for `index` first.
  T& at(uint32_t index) {
    if (index >= capacity()) [[unlikely]] {
      grow_to(index);
    }
    return (*this)[index];
  }

  // The thread that was growing the array does not exist in a forked child.
  void unlock_in_child() { growth_.unlock(); }

 private:
  static constexpr int kFirstBit = std::countr_zero(kFirstSegment);

  [[gnu::noinline]] void grow_to(uint32_t index) {
    const std::lock_guard hold(growth_);
    for (uint64_t have = capacity(); have <= index; have = capacity()) {
      const uint64_t count = have + kFirstSegment;
      segments_[std::countr_zero(count) - kFirstBit] = static_cast<T*>(map(count * sizeof(T)));
      capacity_.store(have + count, std::memory_order_release);
    }
  }

  std::array<std::atomic<T*>, 33 - kFirstBit> segments_{};
  std::atomic<uint64_t> capacity_{0};
  SpinLock growth_;
};

}  // namespace hipcheck
