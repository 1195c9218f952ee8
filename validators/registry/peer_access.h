#pragma once
#include <array>
#include <atomic>

#include "validators/registry/devices.h"

namespace hipcheck {

// Which devices' kernels may reach which other devices' memory.
class PeerAccess {
 public:
  void set(int device, int peer, bool enabled) { enabled_[index(device, peer)] = enabled; }
  bool is_enabled(int device, int peer) const { return enabled_[index(device, peer)]; }

 private:
  static unsigned index(int device, int peer) {
    return device_slot(device) * kMaxDevices + device_slot(peer);
  }

  std::array<std::atomic<bool>, size_t{kMaxDevices} * kMaxDevices> enabled_{};
};

}  // namespace hipcheck
