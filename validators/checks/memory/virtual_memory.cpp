#include "validators/checks/memory/virtual_memory.h"

#include <fmt/core.h>

#include "base/words.h"
#include "validators/checks/handles/handles.h"
#include "validators/context/block_findings.h"
#include "validators/registry/mappings.h"

namespace hipcheck {
namespace {

constexpr const char* kName = "ptr";

void report_at(Check& check, Rule rule, Severity severity, uint64_t address, Block block,
               const std::string& message) {
  report_on_block(check, rule, severity, {kName, address, block},
                  [&](Finding& finding) { finding.message = message; });
}

}  // namespace

bool check_map(Check& check, uint64_t address, uint64_t size, Block reservation, Block physical) {
  const auto fault = [&](Rule rule, Block block, const std::string& message) {
    report_at(check, rule, Severity::kError, address, block, message);
    return false;
  };
  if (!reservation) {
    return fault(
        address ? Rule::kWildPointer : Rule::kNullPointer, registry().find(address),
        fmt::format("{} ({}) is in no range from hipMemAddressReserve", kName, hex(address)));
  }
  if (!reservation->is_live()) {
    return fault(Rule::kAccessAfterFree, reservation, "maps into a reservation that was freed");
  }
  if (!fits(address - reservation->base, size, reservation->size)) {
    return fault(Rule::kRangePastEnd, reservation,
                 fmt::format("size {} reaches past the end of the reservation", grouped(size)));
  }
  if (physical && physical->size != 0 && size > physical->size) {
    return fault(Rule::kRangePastEnd, physical,
                 fmt::format("maps {} of {}", bytes_text(size), describe(*physical)));
  }
  if ((address | size) % kPageSize != 0) {
    return fault(Rule::kMisaligned, reservation,
                 fmt::format("{} ({}) and size {} must be multiples of the allocation granularity",
                             kName, hex(address), grouped(size)));
  }
  const Block taken = size ? registry().find_live_in(address, size) : Block();
  return !taken || fault(Rule::kInvalidValue, taken, "a part of the range is already mapped");
}

void check_unmap(Check& check, uint64_t address, uint64_t size, const std::vector<Block>& run) {
  const auto mismatch = [&](Block block, const std::string& message) {
    report_at(check, Rule::kReleaseRangeMismatch, Severity::kError, address, block, message);
  };
  if (run.empty()) {
    const Block block = registry().find(address);
    if (block && block->kind == BlockKind::kMapping) {
      return report_second_release(check, *block, kName);
    }
    return mismatch(
        block && block->is_live() ? block : registry().find(address, Space::kReservations),
        fmt::format("hipMemMap has mapped nothing at {} ({})", kName, hex(address)));
  }
  if (run.front()->base != address) return mismatch(run.front(), "no mapping starts at ptr");
  if (const uint64_t mapped = run.back()->base + run.back()->size - address; mapped != size) {
    mismatch(run.front(), fmt::format("size is {}, but the mappings there end after {}",
                                      grouped(size), bytes_text(mapped)));
  }
}

Block require_physical(Check& check, uint64_t handle) {
  const Block block = registry().find_handle(handle);
  if (!block || block->kind != BlockKind::kPhysical || block->is_live() || !is_mapped(block)) {
    return require_handle(check, BlockKind::kPhysical, handle, "handle");
  }
  report_at(check, Rule::kStaleHandle, Severity::kWarning, handle, block,
            "handle was released, and lasts only while its memory is mapped");
  return block;
}

Block check_reservation_release(Check& check, uint64_t address, uint64_t size) {
  Block reservation = registry().find(address, Space::kReservations);
  const auto mismatch = [&](Severity severity, Block block, const std::string& message) {
    report_at(check, Rule::kReleaseRangeMismatch, severity, address, block, message);
  };
  if (!reservation || reservation->base != address) {
    mismatch(address ? Severity::kError : Severity::kWarning,
             reservation ? reservation : registry().find(address),
             fmt::format("no reservation starts at {} ({})", kName, hex(address)));
    reservation = {};
  } else if (reservation->is_live()) {
    // The runtime reports neither of these.
    if (const Block mapping = registry().find_live_in(address, reservation->size)) {
      mismatch(Severity::kWarning, mapping, "memory is still mapped in the reservation");
    } else if (size != reservation->size) {
      mismatch(Severity::kWarning, reservation,
               fmt::format("size {} is not that of the reservation", grouped(size)));
    }
  }
  return reservation;
}

}  // namespace hipcheck
