#include "validators/host/stack/stack_variables.h"

#include <algorithm>
#include <array>
#include <atomic>

#include "base/errno_and_cancel_guard.h"
#include "base/id_index.h"
#include "base/process/frames.h"
#include "report/live/run.h"
#include "validators/host/stack/frame_layout.h"

namespace hipcheck {
namespace {

// What is known of the part of a frame around an address.
struct FrameSlot {
  AddressRange extent{};
  bool bounded = false;  // if not, an access that starts in the extent may be of any length
  AddressRange variable{};
  std::string name;
};

FrameSlot slot_in(const FrameLayout& layout, AddressRange frame, uintptr_t address) {
  uintptr_t previous_end = frame.base;
  uintptr_t next_start = frame.end() - sizeof(uintptr_t);  // the return address
  uintptr_t shared_end = address;
  const FrameVariable* holder = nullptr;
  for (const FrameVariable& variable : layout.variables) {
    if (!variable.fixed) continue;
    if (variable.base > address) next_start = std::min(next_start, variable.base);
    if (variable.end() <= address) previous_end = std::max(previous_end, variable.end());
    if (variable.in_scope && variable.contains(address) &&
        (!holder || variable.base > holder->base)) {
      holder = &variable;
    }
  }
  FrameSlot unknown{AddressRange::between(previous_end, std::max(next_start, address + 1))};
  if (!holder) return unknown;

  // The compiler may have merged calls from scopes whose variables share a slot, so allow the
  // largest of them.
  for (const FrameVariable& variable : layout.variables) {
    if (variable.contains(address) &&
        (variable.size != FrameVariable::kUnknownSize || variable.base >= holder->base)) {
      shared_end = std::max(shared_end, variable.end());
    }
  }
  if (shared_end > frame.end()) return unknown;
  const uintptr_t end =
      layout.shares_with_temporaries ? std::max(shared_end, next_start) : shared_end;
  return {AddressRange::between(holder->base, end), true, *holder, holder->name};
}

FrameSlot find_slot(uintptr_t address, const CallSite& site) {
  const ErrnoAndCancelGuard guard;
  CallSite call = site;
  uintptr_t frame_end = 0;
  for_each_frame(site, [&](const StackFrame& frame) {
    if (frame.stack_pointer > address) {
      frame_end = frame.stack_pointer;
    } else {
      call = frame;
    }
    return frame_end == 0;
  });
  if (frame_end == 0) return {AddressRange::between(call.stack_pointer, kAddressLimit)};
  return slot_in(read_frame_layout(call, frame_end, call.stack_pointer == site.stack_pointer),
                 AddressRange::between(call.stack_pointer, frame_end), address);
}

// A slot that a call site has used correctly, as offsets from its stack pointer.
struct KnownSlot {
  static constexpr uint64_t kOffsetLimit = (1 << 24) - 1;
  uint64_t begin : 24;
  uint64_t end : 24;
  uint64_t bounded : 1;
  uint64_t site : 15;
};

// A set-associative cache with no eviction. Call sites that find their set full go unchecked, which
// bounds the time spent on debug information.
constexpr int kSetBits = 12;
using SlotSet = std::array<std::atomic<KnownSlot>, 8>;
alignas(64) constinit std::array<SlotSet, 1 << kSetBits> known_slots{};

[[gnu::noinline]] std::optional<AddressRange> check_and_remember(uintptr_t address, uint64_t bytes,
                                                                 const CallSite& site, uint16_t tag,
                                                                 std::atomic<KnownSlot>& place) {
  const FrameSlot slot = find_slot(address, site);
  if (slot.bounded && !slot.extent.holds(address, bytes)) return slot.variable;
  const auto offset = [&](uintptr_t at) {
    return std::min(std::max(at, site.stack_pointer) - site.stack_pointer, KnownSlot::kOffsetLimit);
  };
  place = {offset(slot.extent.base), offset(slot.extent.end()),
           slot.bounded && offset(slot.extent.end()) != KnownSlot::kOffsetLimit, tag};
  return std::nullopt;
}

}  // namespace

std::optional<AddressRange> overrun_stack_variable(uintptr_t address, uint64_t bytes,
                                                   const CallSite& site) {
  const uint64_t offset = address - site.stack_pointer;
  if (bytes <= 1 || offset >= KnownSlot::kOffsetLimit) return std::nullopt;
  const uint64_t hash = site.return_address * kGoldenRatio;
  const uint16_t tag = (hash >> 32) & 0x7fff;
  for (std::atomic<KnownSlot>& place : known_slots[hash >> (64 - kSetBits)]) {
    const KnownSlot known = place.load(std::memory_order_relaxed);
    if (known.end == 0) return check_and_remember(address, bytes, site, tag, place);
    if (known.site == tag && offset >= known.begin && offset < known.end &&
        (!known.bounded || bytes <= known.end - offset)) {
      return std::nullopt;
    }
  }
  add_remark("some stack variables were not checked, because too many places copy to or from them");
  return std::nullopt;
}

std::string stack_variable_name(uintptr_t address, const CallSite& site) {
  return find_slot(address, site).name;
}

}  // namespace hipcheck
