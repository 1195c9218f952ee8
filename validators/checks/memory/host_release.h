// Checks free, realloc and munmap against HIP's memory. Called by the host allocator hooks.
#pragma once
#include <cstdint>

#include "base/address_range.h"
#include "base/function_ref.h"
#include "report/log/records.h"

namespace hipcheck {

enum class HostRelease : uint8_t { kFree, kRealloc, kUnmap };

// free, realloc and munmap have ApiIds 1 to 3, before HIP's entry points.
constexpr ApiId host_api(HostRelease how) { return static_cast<ApiId>(how) + 1; }

// Checks that the program may release `range`: a watched buffer, or, with size 0, a pointer that is
// not known to start a live heap block. Fast when HIP has nothing there. Returns false if the
// release must not be forwarded.
bool check_host_release(HostRelease how, AddressRange range, FunctionRef<StackId()> stack) noexcept;

}  // namespace hipcheck
