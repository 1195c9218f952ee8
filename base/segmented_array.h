#pragma once
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>

#include "base/pages.h"
#include "base/spin_lock.h"

namespace hipcheck {

// An array of zeroed elements that grows by segments of doubling size. Elements never move, so
// readers take no lock. `map` supplies each segment, in order.
template <class T, void* (*map)(size_t bytes) = map_pages, uint32_t kFirstSegment = 256>
class SegmentedArray {
  static_assert(std::has_single_bit(kFirstSegment));

 public:
  T& operator[](uint32_t index) const {
    const uint64_t shifted = uint64_t{index} + kFirstSegment;
    const uintptr_t origin =
        origins_[63 ^ __builtin_clzll(shifted)].load(std::memory_order_relaxed);
    return *reinterpret_cast<T*>(origin + shifted * sizeof(T));
  }

  uint64_t capacity() const { return capacity_.load(std::memory_order_acquire); }

  // Like operator[], but grows the array to include `index`.
  T& at(uint32_t index) {
    if (index >= capacity()) [[unlikely]] {
      grow_to(index);
    }
    return (*this)[index];
  }

  // Call in a forked child, where the thread that held the lock does not exist.
  void unlock_in_child() { growth_.unlock(); }

 private:
  [[gnu::noinline]] void grow_to(uint32_t index) {
    const std::lock_guard hold(growth_);
    for (uint64_t have = capacity(); have <= index; have = capacity()) {
      const uint64_t count = have + kFirstSegment;
      const size_t bytes = count * sizeof(T);
      void* segment = map(bytes);
      prefer_huge_pages(segment, bytes);
      origins_[std::countr_zero(count)] = reinterpret_cast<uintptr_t>(segment) - bytes;
      capacity_.store(have + count, std::memory_order_release);
    }
  }

  // Entry n is for the segment that holds shifted indexes [2^n, 2^(n+1)): its address minus 2^n
  // elements, so that a shifted index can be added directly.
  std::array<std::atomic<uintptr_t>, 33> origins_{};
  std::atomic<uint64_t> capacity_{0};
  SpinLock growth_;
};

}  // namespace hipcheck
