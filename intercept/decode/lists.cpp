#include "intercept/decode/lists.h"

#include <fmt/core.h>

#include "base/words.h"
#include "validators/checks/memory/pointers.h"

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
  const Pointee pointee = check_memory(check, {name, reinterpret_cast<uint64_t>(items), span, false,
                                               Side::kHost, Rule::kRangePastEnd, explain});
  return pointee.is != Pointee::Is::kFaulty;
}

NewBlock located_at(Call& call, BlockKind kind, const hip::MemLocation& location, int type) {
  const bool is_domain = location.type == hip::MemLocation::kLocalityDomain;
  const bool on_host = !is_domain && location.type != hip::MemLocation::kDevice;
  const int device = is_domain ? location.id & UINT8_MAX : location.id;
  const bool host_backed = on_host || type == hip::kAllocationTypeManaged;
  return {.kind = kind,
          .device = on_host ? call.device() : device,
          .flags = static_cast<uint16_t>(host_backed ? kHostBacked : 0)};
}

void explain_bad_location(Call& call, const hip::MemLocation& location) {
  if (location.type == hip::MemLocation::kDevice)
    return call.report_device_if_refused(location.id, "location.id");
  // HIP 7 adds locations on the host.
  call.report_if_refused(
      location.type <= 0 || !call.runtime.has(HipChange::kLocationsMayBeOnTheHost), "location.type",
      location.type, "is not hipMemLocationTypeDevice");
}

void explain_bad_properties(Call& call, const hip::AllocationProps& properties) {
  explain_bad_location(call, properties.location);
  const bool is_newer = call.runtime.has(HipChange::kAllocationsMayBeManagedOrUncached) &&
                        (properties.type == hip::kAllocationTypeManaged ||
                         properties.type == hip::kAllocationTypeUncached);
  call.report_if_refused(properties.type != hip::kAllocationTypePinned && !is_newer,
                         "the allocation type", properties.type,
                         "is not hipMemAllocationTypePinned");
}

void explain_bad_access(Call& call, std::span<const hip::MemAccessDesc> grants) {
  using enum hip::MemAccessDesc::Rights;
  call.report_if_refused(grants.empty(), "count", 0, "must be positive");
  for (const auto& [location, rights] : grants) {
    explain_bad_location(call, location);
    call.report_if_refused(rights != kNone && rights != kRead && rights != kReadWrite, "flags",
                           as_bits(rights), "is no hipMemAccessFlags");
  }
}

}  // namespace hipcheck
