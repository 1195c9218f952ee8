#pragma once
#include <array>
#include <atomic>

#include "validators/ordering/ordering.h"

namespace hipcheck {

// Which devices' kernels may reach which other devices' memory.
class PeerAccess {
 public:
  void set(int device, int peer, bool enabled) { enabled_[index(device, peer)] = enabled; }
  bool is_enabled(int device, int peer) const { return enabled_[index(device, peer)]; }

 private:
  static constexpr unsigned kDevices = Ordering::kMaxDevices;
  static unsigned index(unsigned device, unsigned peer) {
    return device % kDevices * kDevices + peer % kDevices;
  }

  std::array<std::atomic<bool>, size_t{kDevices} * kDevices> enabled_{};
};

}  // namespace hipcheck
