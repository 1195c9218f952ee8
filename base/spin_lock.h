#pragma once
#include <sched.h>

#include <atomic>
#include <mutex>

namespace hipcheck {

// For critical sections of a few instructions. One byte; zero means unlocked.
class SpinLock {
 public:
  void lock() {
    if (!try_lock()) [[unlikely]] {
      wait();
    }
  }
  bool try_lock() { return !held_.exchange(true, std::memory_order_acquire); }
  void unlock() { held_.store(false, std::memory_order_release); }

 private:
  [[gnu::noinline]] void wait() {
    constexpr unsigned kSpinsBeforeYield = 64;
    for (unsigned spins = 0; held_.load(std::memory_order_relaxed) || !try_lock(); ++spins) {
      if (spins < kSpinsBeforeYield) {
        __builtin_ia32_pause();
      } else {
        sched_yield();
      }
    }
  }

  std::atomic<bool> held_{false};
};

}  // namespace hipcheck
