// What the host's allocator hooks ask of the HIP side.
#pragma once
#include <cstdint>

#include "base/address_range.h"
#include "base/function_ref.h"
#include "report/log/records.h"

namespace hipcheck {

enum class HostRelease : uint8_t { kFree, kRealloc, kUnmap };

// The host's functions come first among the names of a run's entry points.
constexpr ApiId host_api(HostRelease how) { return static_cast<ApiId>(how) + 1; }

// The program gives back `range`: a watched buffer, or a pointer that is not known to start a live
// heap block (then size is 0). Quick when it is nothing of HIP's. Returns false if the release
// must not be forwarded.
bool check_host_release(HostRelease how, AddressRange range, FunctionRef<StackId()> stack) noexcept;

}  // namespace hipcheck
