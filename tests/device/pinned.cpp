// Pinned host memory. A GPU may see a pinned range at a second address. Private pages cannot be
// mapped twice, so here that alias is an inaccessible range which the engines translate back.
#include <algorithm>
#include <atomic>
#include <map>
#include <mutex>

#include "tests/device/memory.h"

namespace softhsa {
namespace {

struct Pin {
  std::byte* host;
  size_t bytes;
  uint32_t flags;
  int count;

  size_t lead() const { return uintptr_t(host) % kPage; }
  // One byte extra, so that a pointer just past the end is translated too.
  size_t span() const { return round_up(lead() + bytes + 1, kPage); }
};

struct Pins {
  std::mutex lock;
  std::multimap<std::byte*, Pin> by_device_address;
  std::atomic<bool> any_alias{false};
};
Pins& pins() { return immortal<Pins>(); }

}  // namespace

std::byte* unalias(const void* address) {
  if (pins().any_alias) {
    std::lock_guard hold(pins().lock);
    auto after = pins().by_device_address.upper_bound(as_bytes(address));
    if (after != pins().by_device_address.begin()) {
      const auto& [device, pin] = *std::prev(after);
      if (address <= device + pin.bytes) return pin.host + (as_bytes(address) - device);
    }
  }
  return as_bytes(address);
}

void describe_pinned(const void* address, hsa_amd_pointer_info_t& info) {
  std::lock_guard hold(pins().lock);
  for (const auto& [device, pin] : pins().by_device_address) {
    auto inside = [&, bytes = pin.bytes](std::byte* base) {
      return base <= address && address < base + bytes;
    };
    if (!inside(device) && !inside(pin.host)) continue;
    info.type = HSA_EXT_POINTER_TYPE_LOCKED;
    info.agentBaseAddress = device;
    info.hostBaseAddress = pin.host;
    info.sizeInBytes = pin.bytes;
    info.agentOwner = handle_of<hsa_agent_t>(&cpu_agent());
    info.global_flags = pin.flags;
    return;
  }
}

}  // namespace softhsa

using namespace softhsa;
extern "C" {

hsa_status_t hsa_amd_memory_lock_to_pool(void* host, size_t bytes, hsa_agent_t*, int,
                                         hsa_amd_memory_pool_t pool, uint32_t, void** out) {
  if (!host || bytes == 0 || !out) return kInvalid;
  const Pin pin{as_bytes(host), bytes, object_of<Pool>(pool).flags, 1};
  if (!is_mapped(host, bytes)) return HSA_STATUS_ERROR;
  std::lock_guard hold(pins().lock);
  for (auto& [device, existing] : pins().by_device_address) {
    if (existing.host != host || existing.bytes != bytes) continue;
    ++existing.count;
    return answer<void*>(out, device);
  }
  std::byte* device = pin.host;
  if (settings().pin_alias) {
    std::byte* range = reserve_range(pin.span());
    if (!range) return kNoMemory;
    device = range + pin.lead();
    pins().any_alias = true;
  }
  pins().by_device_address.emplace(device, pin);
  return answer<void*>(out, device);
}

// The caller does not say which size it pinned. If several start here, none is dropped until
// all are unpinned.
hsa_status_t hsa_amd_memory_unlock(void* host) {
  std::lock_guard hold(pins().lock);
  auto& all = pins().by_device_address;
  auto in_use = [host](auto& entry) { return entry.second.host == host && entry.second.count > 0; };
  if (auto found = std::ranges::find_if(all, in_use); found != all.end()) --found->second.count;
  if (std::ranges::any_of(all, in_use)) return kOk;
  std::erase_if(all, [host](const auto& entry) {
    const auto& [device, pin] = entry;
    if (pin.host == host && device != host) release_range(device - pin.lead(), pin.span());
    return pin.host == host;
  });
  return kOk;
}

// Only used by HIP on agents that share the CPU's page tables.
hsa_status_t hsa_memory_register(void*, size_t) { return kOk; }
hsa_status_t hsa_memory_deregister(void*, size_t) { return kOk; }

}  // extern "C"
