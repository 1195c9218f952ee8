#include "validators/checks/memory/pointers.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/errno_and_cancel_guard.h"
#include "base/words.h"
#include "validators/context/block_findings.h"
#include "validators/deep/guarded_blocks.h"
#include "validators/registry/read_only.h"

namespace hipcheck {
namespace {

using HostKind = HostBuffer::Kind;
constexpr Pointee kFaulty{};

const char* verb_of(const PointerArgument& pointer) {
  if (pointer.past_end == Rule::kRangePastEnd) return "reaches";
  return pointer.write ? "writes" : "reads";
}

std::string overrun_message(const PointerArgument& pointer, uint64_t end) {
  const uint64_t past =
      pointer.address >= end ? pointer.span : pointer.span - (end - pointer.address);
  return fmt::format("{} {} past the end of {}", verb_of(pointer), bytes_text(past), pointer.name);
}

Pointee report_faulty(Check& check, Rule rule, Severity severity, const PointerArgument& pointer,
                      Block block, FunctionRef<std::string()> message) {
  report_on_block(check, rule, severity, {pointer.name, pointer.address, block},
                  [&](Finding& finding) {
                    finding.message = message();
                    pointer.explain(finding);
                  });
  return kFaulty;
}

Pointee report_overrun(Check& check, const PointerArgument& pointer, Block block) {
  return report_faulty(check, pointer.past_end, Severity::kError, pointer, block,
                       [&] { return overrun_message(pointer, block->base + block->size); });
}

Pointee report_freed(Check& check, const PointerArgument& pointer, Block block) {
  const bool by_reset = block->state == BlockState::kDroppedByReset;
  const bool still_works = by_reset && check.runtime.knows_memory(pointer.address);
  return report_faulty(check, by_reset ? Rule::kAccessAfterReset : Rule::kAccessAfterFree,
                       still_works ? Severity::kWarning : Severity::kError, pointer, block, [&] {
                         return fmt::format("{} {}, which {}", verb_of(pointer), pointer.name,
                                            by_reset ? "a reset has dropped" : "was released");
                       });
}

Pointee report_hole(Check& check, const PointerArgument& pointer, Block reservation,
                    uint64_t hole) {
  return report_faulty(check, Rule::kUnmappedAccess, Severity::kError, pointer, reservation, [&] {
    return fmt::format("{} {} where nothing is mapped, {} into its reservation", verb_of(pointer),
                       pointer.name, bytes_text(hole - reservation->base));
  });
}

bool has_rights(Check& check, const PointerArgument& pointer, Block block) {
  if (pointer.past_end == Rule::kRangePastEnd && !pointer.write) return true;
  if (block->has(kNoAccess)) {
    report_faulty(check, Rule::kAccessNotGranted, Severity::kError, pointer, block, [&] {
      return fmt::format("{} {}, to which hipMemSetAccess has given no device access",
                         verb_of(pointer), pointer.name);
    });
    return false;
  }
  if (pointer.write && block->has(kReadOnly)) {
    report_faulty(check, Rule::kWriteToReadOnly, Severity::kError, pointer, block,
                  [&] { return fmt::format("writes {}, which is read-only", pointer.name); });
    return false;
  }
  const auto mark =
      pointer.write && block->has(kHasReadOnlyRanges)
          ? find_read_only(block,
                           pointer.region ? *pointer.region : Region{pointer.address, pointer.span})
          : std::nullopt;
  if (!mark) return true;
  report_on_block(
      check, Rule::kWriteToReadOnly, {pointer.name, pointer.address, block}, [&](Finding& finding) {
        finding.message = fmt::format(
            "writes {}, of whose allocation bytes {} to {} are marked read-only", pointer.name,
            grouped(mark->begin - block->base), grouped(mark->end - 1 - block->base));
        pointer.explain(finding);
        finding.related.push_back({"marked", mark->origin.api, mark->origin.stack});
      });
  return false;
}

// The first accessed byte at or after `address`, which must lie within the span.
uint64_t next_touched(const PointerArgument& pointer, uint64_t address) {
  if (!pointer.region) return address;
  return shared_byte(*pointer.region, {address, pointer.region->end() - address}).value_or(address);
}

// An access may span adjacent mappings of one reservation.
Pointee judge_mappings(Check& check, const PointerArgument& pointer, Block reservation) {
  if (!fits(pointer.address - reservation->base, pointer.span, reservation->size)) {
    return report_overrun(check, pointer, reservation);
  }
  Block mapping;
  for (uint64_t at = pointer.address; at - pointer.address < pointer.span;
       at = mapping->base + mapping->size) {
    at = next_touched(pointer, at);
    mapping = registry().find(at);
    if (!mapping || mapping->parent != reservation.id()) {
      return report_hole(check, pointer, reservation, at);
    }
    if (!mapping->is_live()) return report_freed(check, pointer, mapping);
    if (!has_rights(check, pointer, mapping)) return kFaulty;
  }
  return {Pointee::Is::kTracked, mapping};
}

// Range calls such as hipMemAdvise may legitimately cover a whole pool, so they are exempt.
bool fits_pool_block(Check& check, const PointerArgument& pointer, Block pool) {
  if (!pool->has(kHasSuballocations) || pointer.past_end == Rule::kRangePastEnd) return true;
  const Block part = registry().find(pointer.address, Space::kSuballocations);
  if (!part) {
    report_faulty(check, Rule::kWildPointer, Severity::kError, pointer, pool, [&] {
      return fmt::format("{} {}, which its pool has not handed out", verb_of(pointer),
                         pointer.name);
    });
  } else if (!part->is_live()) {
    report_freed(check, pointer, part);
  } else if (!fits(pointer.address - part->base, pointer.span, part->size)) {
    report_overrun(check, pointer, part);
  } else {
    return true;
  }
  return false;
}

Pointee judge_live_block(Check& check, const PointerArgument& pointer, Block block) {
  if (!fits(pointer.address - block->base, pointer.span, block->size)) {
    check.must_refuse |= block->has(kGuarded) && !check.node.stack;
    return report_overrun(check, pointer, block);
  }
  if (!fits_pool_block(check, pointer, block)) return kFaulty;
  return has_rights(check, pointer, block) ? Pointee{Pointee::Is::kTracked, block} : kFaulty;
}

// For a pointer into a redzone, a guard page or the quarantine.
Pointee judge_guard_zone(Check& check, const PointerArgument& pointer, const GuardedRange& near) {
  check.must_refuse |= !check.node.stack;
  if (!near.block) {
    check.report(Rule::kAccessAfterFree, [&](Finding& finding) {
      finding.message =
          fmt::format("{} {}, which was released long ago", verb_of(pointer), pointer.name);
    });
    return kFaulty;
  }
  if (near.is_freed) return report_freed(check, pointer, near.block);
  if (pointer.address >= near.base) return report_overrun(check, pointer, near.block);
  return report_faulty(check, pointer.past_end, Severity::kError, pointer, near.block, [&] {
    return fmt::format("{} {} before the start of its allocation", verb_of(pointer), pointer.name);
  });
}

Pointee report_on_host(Check& check, Rule rule, const PointerArgument& pointer,
                       const HostBuffer& buffer, FunctionRef<std::string()> message) {
  check.report(rule, [&](Finding& finding) {
    finding.message = message();
    pointer.explain(finding);
    add_host_location(finding, check, pointer.name, pointer.address, buffer);
  });
  return kFaulty;
}

Pointee judge_host_buffer(Check& check, const PointerArgument& pointer, const HostBuffer& buffer) {
  if (buffer.kind == HostKind::kFreedHeap) {
    return report_on_host(check, Rule::kHostAccessAfterFree, pointer, buffer, [&] {
      return fmt::format("{} {}, a heap block that was freed", verb_of(pointer), pointer.name);
    });
  }
  if (!fits(pointer.address - buffer.base, pointer.span, buffer.size)) {
    const Rule rule =
        pointer.past_end == Rule::kRangePastEnd ? pointer.past_end : Rule::kHostBufferOverrun;
    return report_on_host(check, rule, pointer, buffer,
                          [&] { return overrun_message(pointer, buffer.base + buffer.size); });
  }
  if (pointer.write && !buffer.writable) {
    return report_on_host(check, Rule::kWriteToReadOnly, pointer, buffer, [&] {
      return fmt::format("writes {}, which is read-only", pointer.name);
    });
  }
  return {Pointee::Is::kPageable};
}

bool is_foreign(Check& check, uint64_t address) {
  if (!check.runtime.knows_memory(address)) return false;
  check.thread.last_foreign_page = address / kPageSize;
  return true;
}

Pointee judge_untracked(Check& check, const PointerArgument& pointer) {
  // Query the runtime before the host lookup only if the address is probably HIP memory.
  const bool ask_first = pointer.side == Side::kDevice ||
                         pointer.address / kPageSize == check.thread.last_foreign_page;
  if (ask_first && is_foreign(check, pointer.address)) return {Pointee::Is::kForeign};

  // The gaps between rows may hold inaccessible pages, so a strided access may span several
  // mappings.
  HostBuffer buffer = find_host_buffer(pointer.address, pointer.span, pointer.write, check.site);
  if (buffer.kind == HostKind::kMapping && pointer.region && pointer.region->pitch > kPageSize &&
      !fits(pointer.address - buffer.base, pointer.span, buffer.size) &&
      find_host_buffer(pointer.region->end() - 1, 1, pointer.write, check.site).kind ==
          buffer.kind) {
    return {Pointee::Is::kPageable};
  }
  if (is_program_memory(buffer.kind)) return judge_host_buffer(check, pointer, buffer);

  if (!ask_first && is_foreign(check, pointer.address)) return {Pointee::Is::kForeign};
  if (const Block before = registry().find_just_before(pointer.address)) {
    const uint64_t page_end = round_up(before->base + before->size, kPageSize);
    if (buffer.kind != HostKind::kRuntimeMapping || pointer.address <= page_end) {
      return report_overrun(check, pointer, before);
    }
  }
  if (buffer.kind == HostKind::kRuntimeMapping) return {Pointee::Is::kPageable};
  return report_on_host(check, Rule::kWildPointer, pointer, buffer, [&] {
    return fmt::format("{} ({}) points to nothing that is allocated", pointer.name,
                       hex(pointer.address));
  });
}

bool releases_lag(Check& check) {
  return check.runtime.has(HipChange::kReleasesLag) &&
         !check.runtime.has(HipChange::kReleasesArePromptAgain);
}

// The runtime still knows what a pool has cached, and some versions what a reset has dropped.
bool may_linger(Check& check, const BlockRecord& released) {
  if (released.kind == BlockKind::kStreamOrdered || released.kind == BlockKind::kGraphOwned ||
      released.state == BlockState::kDroppedByReset) {
    return true;
  }
  return released.kind == BlockKind::kIpc && releases_lag(check);
}

// Where releases lag, only time tells the block that was freed from a new owner of its address.
bool goes_on_knowing(Check& check, const BlockRecord& released, uint64_t address) {
  constexpr uint32_t kLongestLagMs = 500;
  constexpr useconds_t kPollMicroseconds = 200;
  const ErrnoAndCancelGuard guard;
  while (releases_lag(check) && now_ms() - released.freed_ms < kLongestLagMs) {
    usleep(kPollMicroseconds);
    if (!check.runtime.knows_memory(address)) return false;
  }
  return true;
}

}  // namespace

Pointee judge_memory(Check& check, const PointerArgument& pointer, Block block) {
  if (pointer.address == 0) {
    check.report(Rule::kNullPointer, [&](Finding& finding) {
      finding.message = fmt::format("{} is null", pointer.name);
      pointer.explain(finding);
    });
    return kFaulty;
  }
  if (block && block->is_live() && block->kind != BlockKind::kMapping) {
    return judge_live_block(check, pointer, block);
  }
  if (const auto near =
          guards_allocations() ? guarded_blocks().around(pointer.address) : std::nullopt;
      near && near->is_guard_zone(pointer.address)) {
    return judge_guard_zone(check, pointer, *near);
  }
  if (const Block reservation = registry().find(pointer.address, Space::kReservations);
      reservation && reservation->is_live()) {
    return judge_mappings(check, pointer, reservation);
  }
  if (block && block->is_live()) return {Pointee::Is::kForeign};
  if (block && is_still_freed(check, block, pointer.address))
    return report_freed(check, pointer, block);
  return judge_untracked(check, pointer);
}

Pointee check_range(Check& check, const char* name, uint64_t address, const char* count_name,
                    uint64_t count, bool write) {
  const auto explain = [&](Finding& finding) {
    finding.details.push_back({"needs", fmt::format("{} = {}", count_name, bytes_text(count))});
  };
  return check_memory(check,
                      {name, address, count, write, Side::kDevice, Rule::kRangePastEnd, explain});
}

void require_hip_memory(Check& check, const Pointee& pointee, const char* name, uint64_t address) {
  if (pointee.is != Pointee::Is::kPageable ||
      check.runtime.attribute(check.device(), DeviceAttribute::kPageableMemoryAccess) == 1) {
    return;
  }
  check.report(Rule::kPageableForDevice, [&](Finding& finding) {
    finding.message = fmt::format(
        "{} is ordinary host memory; it must be device, pinned, registered or managed", name);
    add_host_location(finding, check, name, address,
                      find_host_buffer(address, 0, false, check.site));
  });
}

bool is_still_freed(Check& check, Block block, uint64_t address) {
  if (block->kind == BlockKind::kRegistered) return false;
  if (is_in_guard_zone(address)) return true;
  const bool has_owner =
      check.runtime.knows_memory(address)
          ? !may_linger(check, *block) && goes_on_knowing(check, *block, address)
          : is_program_memory(find_host_buffer(address, 0, false, check.site).kind);
  if (has_owner) registry().forget_freed(address, 1);
  return !has_owner;
}

void add_host_location(Finding& finding, const Check& check, const char* name, uint64_t address,
                       const HostBuffer& buffer) {
  if (buffer.kind == HostKind::kUnmapped) {
    return finding.details.push_back({name, "is an address at which nothing is mapped"});
  }
  finding.details.push_back(
      {name, locate(address, buffer.base, buffer.size, describe_host_buffer(buffer, check.site))});
  if (buffer.freed_at) finding.related.push_back({"freed", 0, buffer.freed_at});
  if (buffer.allocated_at) finding.related.push_back({"allocated", 0, buffer.allocated_at});
}

void check_value_operation(Check& check, const ValueOperation& operation) {
  const Pointee pointee =
      check_range(check, "ptr", operation.address, "the value", operation.bytes, operation.writes);
  require_hip_memory(check, pointee, "ptr", operation.address);
}

void report_unknown_symbol(Check& check, uint64_t symbol) {
  check.report(Rule::kUnknownSymbol, [&](Finding& finding) {
    finding.message =
        fmt::format("symbol ({}) is not a __device__ or __constant__ variable", hex(symbol));
    if (const Block block = registry().find(symbol); block && block->is_live()) {
      finding.details = {{"symbol", locate(symbol, *block)},
                         {"fix", "this is an address already: give it to hipMemcpy"}};
      return;
    }
    add_host_location(finding, check, "symbol", symbol,
                      find_host_buffer(symbol, 0, false, check.site));
    finding.details.push_back(
        {"fix", "pass HIP_SYMBOL(variable): no string, cast or element of it"});
  });
}

}  // namespace hipcheck
