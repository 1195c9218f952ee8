#include "intercept/decode/lists.h"

#include <fmt/core.h>

#include "report/support/words.h"
#include "validators/memory/place.h"

namespace hipcheck {

bool is_readable_list(Check& check, const void* items, uint64_t count, size_t item_bytes,
                      const char* name) {
  if (!check.require_pointer(items, name)) return false;
  const auto explain = [&](Finding& finding) {
    finding.details.push_back(
        {"needs", fmt::format("{} of {}", counted(count, "item"), bytes_text(item_bytes))});
  };
  const uint64_t span =
      std::min<uint64_t>(multiply_add(count, item_bytes).value_or(INT64_MAX), INT64_MAX);
  const Place place = check_memory(check, {name, reinterpret_cast<uint64_t>(items), span, false,
                                           Side::kHost, Rule::kRangePastEnd, explain});
  return place.is != Place::Is::kFaulty;
}

NewBlock located_at(Call& call, BlockKind kind, const hip::MemLocation& location, int type) {
  const bool is_domain = location.type == hip::MemLocation::kLocalityDomain;
  const bool on_host = !is_domain && location.type != hip::MemLocation::kDevice;
  const int device = is_domain ? location.id & UINT8_MAX : location.id;
  const bool host_backed = on_host || type == hip::kAllocationTypeManaged;
  return {.kind = kind,
          .device = on_host ? call.device() : device,
          .flags = host_backed ? kHostBacked : uint16_t{0}};
}

void blame_location(Call& call, const hip::MemLocation& location) {
  if (location.type == hip::MemLocation::kDevice)
    return call.blame_device(location.id, "location.id");
  // HIP 7 adds locations on the host.
  call.blame(location.type <= 0 || call.runtime.version() < 700, "location.type", location.type,
             "is not hipMemLocationTypeDevice");
}

void blame_properties(Call& call, const hip::AllocationProps& properties) {
  blame_location(call, properties.location);
  const bool is_newer =
      call.runtime.version() >= 700 && (properties.type == hip::kAllocationTypeManaged ||
                                        properties.type == hip::kAllocationTypeUncached);
  call.blame(properties.type != hip::kAllocationTypePinned && !is_newer, "the allocation type",
             properties.type, "is not hipMemAllocationTypePinned");
}

void blame_access(Call& call, std::span<const hip::MemAccessDesc> grants) {
  using enum hip::MemAccessDesc::Rights;
  call.blame(grants.empty(), "count", 0, "must be positive");
  for (const auto& [location, rights] : grants) {
    blame_location(call, location);
    call.blame(rights != kNone && rights != kRead && rights != kReadWrite, "flags", rights,
               "is no hipMemAccessFlags");
  }
}

}  // namespace hipcheck
