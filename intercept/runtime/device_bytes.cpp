#include "intercept/runtime/device_bytes.h"

#include <algorithm>

#include "intercept/runtime/hsa.h"
#include "intercept/runtime/last_error.h"
#include "validators/graphs/capture.h"

namespace hipcheck {
namespace {

hsa::Status keep_first(uint64_t handle, uint64_t* first) {
  *first = handle;
  return hsa::kStopIterating;
}

// Pins the buffer once, or HSA would do so for each copy. HSA's first agent is a CPU.
uint64_t pin(void* memory, uint64_t bytes) {
  uint64_t cpu = 0;
  uint64_t pool = 0;
  auto pinned = reinterpret_cast<uint64_t>(memory);
  hsa::call("hsa_iterate_agents", keep_first, &cpu);
  hsa::call("hsa_amd_agent_iterate_memory_pools", cpu, keep_first, &pool);
  hsa::call("hsa_amd_memory_lock_to_pool", memory, bytes, nullptr, 0, pool, 0, &pinned);
  return pinned ? pinned : reinterpret_cast<uint64_t>(memory);
}

}  // namespace

StagedDeviceBytes::StagedDeviceBytes()
    : hsa_copy_(reinterpret_cast<decltype(hsa_copy_)>(hsa::symbol("hsa_memory_copy"))),
      staging_(static_cast<uint32_t*>(map_pages(kLargestRead))),
      pinned_staging_(pin(staging_, kLargestRead)) {}

uint64_t StagedDeviceBytes::staging_for(const Backing& backing) const {
  return backing.is_virtual ? reinterpret_cast<uint64_t>(staging_) : pinned_staging_;
}

bool StagedDeviceBytes::copy(const Backing& backing, uint64_t to, uint64_t from,
                             uint64_t bytes) const {
  // HSA's copy may mistake hipMemMap memory for host memory, so use hipMemcpy, except during a
  // capture, which it would invalidate.
  if (backing.is_virtual) {
    const InternalHipCalls own_calls;
    return !any_capture_in_progress() &&
           own_calls(Api::hipMemcpy, to, from, bytes, hip::kDefaultKind) == hip::kSuccess &&
           own_calls(Api::hipStreamSynchronize, hip::Handle{0}) == hip::kSuccess;
  }
  const RunningAs runtime(Running::kRuntime);
  return hsa_copy_ && hsa_copy_(to, from, bytes) == hsa::kSuccess;
}

const char* StagedDeviceBytes::read(const Backing& backing, uint64_t address, uint64_t bytes) {
  return copy(backing, staging_for(backing), address, bytes) ? reinterpret_cast<char*>(staging_)
                                                             : nullptr;
}

// Doubles the filled part with device-to-device copies, so a large fill takes few copies.
bool StagedDeviceBytes::fill(const Backing& backing, uint64_t address, uint64_t bytes,
                             uint32_t word) {
  uint64_t done = std::min(bytes, kLargestRead);
  std::fill_n(staging_, round_up(done, sizeof word) / sizeof word, word);
  if (!copy(backing, address, staging_for(backing), done)) return false;
  for (; done < bytes; done *= 2) {
    if (!copy(backing, address + done, address, std::min(done, bytes - done))) return false;
  }
  return true;
}

}  // namespace hipcheck
