#include "intercept/runtime/guard_pages.h"

#include "base/output.h"
#include "intercept/abi/memory_objects.h"
#include "intercept/runtime/last_error.h"
#include "intercept/runtime/queries.h"
#include "report/live/run.h"

namespace hipcheck {
namespace {

using hip::Address;
using hip::kSuccess;

// hipMemAllocationProp, from HIP 5.3 on.
struct Properties {
  hip::AllocationProps start;
  uint64_t rest[2] = {};
};

void say_api_is_missing() {
  constexpr const char* kText =
      "guard_pages has no effect: this runtime or device lacks HIP's virtual memory API, "
      "which needs HIP 6.1 or later";
  static constinit std::atomic_flag said;
  if (!said.test_and_set()) print_diagnostic(kText);
  add_remark(kText);
}

// Peer access may be enabled later, so every device that could have it gets it now.
bool grant_access(const InternalHipCalls& call, const Backing& backing) {
  const auto grant = [&](int device) {
    const hip::MemAccessDesc access{{hip::MemLocation::kDevice, device},
                                    hip::MemAccessDesc::kReadWrite};
    return call("hipMemSetAccess", backing.base, backing.bytes, &access, uint64_t{1}) == kSuccess;
  };
  for (int peer = loaded_runtime.device_count(); peer-- > 0;) {
    int can_access = 0;
    if (peer != backing.device) call("hipDeviceCanAccessPeer", &can_access, peer, backing.device);
    if (can_access) grant(peer);
  }
  return grant(backing.device);
}

bool map(const InternalHipCalls& call, const Backing& backing, const Properties& properties) {
  hip::Handle memory = 0;
  if (call("hipMemCreate", &memory, backing.bytes, &properties, 0ULL) != kSuccess) return false;
  const bool mapped =
      call("hipMemMap", backing.base, backing.bytes, 0ULL, memory, 0ULL) == kSuccess;
  call("hipMemRelease", memory);  // the mapping keeps the memory alive
  if (mapped && grant_access(call, backing)) return true;
  if (mapped) unmap_guarded(backing);
  return false;
}

}  // namespace

std::optional<Backing> map_between_guard_pages(int device, uint64_t bytes) {
  const InternalHipCalls call;
  const Properties properties{
      {.type = hip::kAllocationTypePinned, .location = {hip::MemLocation::kDevice, device}}};
  uint64_t page = 0;
  if (loaded_runtime.attribute(device, DeviceAttribute::kVirtualMemory) != 1 ||
      call("hipMemGetAllocationGranularity", &page, &properties, 0) != kSuccess || page == 0) {
    say_api_is_missing();
    return std::nullopt;
  }
  Backing backing{0, round_up(bytes, page), device, page, 0, true};
  Address reserved = 0;
  if (call("hipMemAddressReserve", &reserved, backing.bytes + 2 * page, 0ULL, 0ULL, 0ULL) !=
      kSuccess) {
    return std::nullopt;
  }
  backing.base = reserved + page;
  if (map(call, backing, properties)) return backing;
  free_guarded_addresses(backing);
  return std::nullopt;
}

void unmap_guarded(const Backing& backing) {
  InternalHipCalls()("hipMemUnmap", backing.base, backing.bytes);
}

void free_guarded_addresses(const Backing& backing) {
  InternalHipCalls()("hipMemAddressFree", backing.base - backing.guard_page_bytes,
                     backing.bytes + 2 * backing.guard_page_bytes);
}

}  // namespace hipcheck
