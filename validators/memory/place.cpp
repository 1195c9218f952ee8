#include "validators/memory/place.h"

#include <fmt/core.h>

#include "report/support/words.h"
#include "validators/annotations/read_only.h"
#include "validators/deep/guards.h"
#include "validators/registry/block_text.h"

namespace hipcheck {
namespace {

using HostKind = HostBuffer::Kind;
constexpr Place kFaulty{};

const char* verb_of(const MemoryUse& use) {
  if (use.past_end == Rule::kRangePastEnd) return "reaches";
  return use.write ? "writes" : "reads";
}

std::string overrun_message(const MemoryUse& use, uint64_t end) {
  const uint64_t past = use.address >= end ? use.span : use.span - (end - use.address);
  return fmt::format("{} {} past the end of {}", verb_of(use), bytes_text(past), use.name);
}

// A finding about `use`, which meets `block`.
Place report_on_block(Check& check, Rule rule, Severity severity, const MemoryUse& use, Block block,
                      FunctionRef<std::string()> message) {
  check.report(rule, severity, [&](Finding& finding) {
    finding.message = message();
    use.explain(finding);
    finding.details.push_back({use.name, locate(use.address, *block)});
    add_provenance(finding, *block);
  });
  return kFaulty;
}

Place report_overrun(Check& check, const MemoryUse& use, Block block) {
  return report_on_block(check, use.past_end, Severity::kError, use, block,
                         [&] { return overrun_message(use, block->base + block->size); });
}

Place report_freed(Check& check, const MemoryUse& use, Block block) {
  const bool by_reset = block->state == BlockState::kDroppedByReset;
  const bool still_works = by_reset && check.runtime.knows_memory(use.address);
  return report_on_block(check, by_reset ? Rule::kAccessAfterReset : Rule::kAccessAfterFree,
                         still_works ? Severity::kWarning : Severity::kError, use, block, [&] {
                           return fmt::format("{} {}, which {}", verb_of(use), use.name,
                                              by_reset ? "a reset has dropped" : "was released");
                         });
}

Place report_hole(Check& check, const MemoryUse& use, Block reservation, uint64_t hole) {
  return report_on_block(check, Rule::kUnmappedAccess, Severity::kError, use, reservation, [&] {
    return fmt::format("{} {} where nothing is mapped, {} into its reservation", verb_of(use),
                       use.name, bytes_text(hole - reservation->base));
  });
}

bool has_rights(Check& check, const MemoryUse& use, Block block) {
  if (use.past_end == Rule::kRangePastEnd && !use.write) return true;
  if (block->has(kNoAccess)) {
    report_on_block(check, Rule::kAccessNotGranted, Severity::kError, use, block, [&] {
      return fmt::format("{} {}, to which hipMemSetAccess has given no device access", verb_of(use),
                         use.name);
    });
    return false;
  }
  if (use.write && block->has(kReadOnly)) {
    report_on_block(check, Rule::kWriteToReadOnly, Severity::kError, use, block,
                    [&] { return fmt::format("writes {}, which is read-only", use.name); });
    return false;
  }
  const auto mark =
      use.write && block->has(kHasReadOnlyRanges)
          ? find_read_only(block, use.region ? *use.region : Region{use.address, use.span})
          : std::nullopt;
  if (!mark) return true;
  check.report(Rule::kWriteToReadOnly, [&](Finding& finding) {
    finding.message =
        fmt::format("writes {}, of whose allocation bytes {} to {} are marked read-only", use.name,
                    grouped(mark->begin - block->base), grouped(mark->end - 1 - block->base));
    use.explain(finding);
    finding.details.push_back({use.name, locate(use.address, *block)});
    finding.related.push_back({"marked", mark->origin.api, mark->origin.stack});
    add_provenance(finding, *block);
  });
  return false;
}

// The next byte that the access touches, from `address` on, which lies within its span.
uint64_t next_touched(const MemoryUse& use, uint64_t address) {
  if (!use.region) return address;
  return shared_byte(*use.region, {address, use.region->end() - address}).value_or(address);
}

// An access may span adjacent mappings of one reservation.
Place judge_mappings(Check& check, const MemoryUse& use, Block reservation) {
  if (!fits(use.address - reservation->base, use.span, reservation->size)) {
    return report_overrun(check, use, reservation);
  }
  Block mapping;
  for (uint64_t at = use.address; at - use.address < use.span; at = mapping->base + mapping->size) {
    at = next_touched(use, at);
    mapping = registry().find(at);
    if (!mapping || mapping->parent != reservation.id()) {
      return report_hole(check, use, reservation, at);
    }
    if (!mapping->is_live()) return report_freed(check, use, mapping);
    if (!has_rights(check, use, mapping)) return kFaulty;
  }
  return {Place::Is::kTracked, mapping};
}

// Advice and the like may well cover a whole pool.
bool fits_pool_block(Check& check, const MemoryUse& use, Block pool) {
  if (!pool->has(kHasSuballocations) || use.past_end == Rule::kRangePastEnd) return true;
  const Block part = registry().find(use.address, Space::kSuballocations);
  if (!part) {
    report_on_block(check, Rule::kWildPointer, Severity::kError, use, pool, [&] {
      return fmt::format("{} {}, which its pool has not handed out", verb_of(use), use.name);
    });
  } else if (!part->is_live()) {
    report_freed(check, use, part);
  } else if (!fits(use.address - part->base, use.span, part->size)) {
    report_overrun(check, use, part);
  } else {
    return true;
  }
  return false;
}

Place judge_live_block(Check& check, const MemoryUse& use, Block block) {
  if (!fits(use.address - block->base, use.span, block->size)) {
    check.must_refuse |= block->has(kGuarded) && !check.node.stack;
    return report_overrun(check, use, block);
  }
  if (!fits_pool_block(check, use, block)) return kFaulty;
  return has_rights(check, use, block) ? Place{Place::Is::kTracked, block} : kFaulty;
}

// In a redzone, a guard page or the quarantine.
Place judge_hidden(Check& check, const MemoryUse& use, const Surroundings& near) {
  check.must_refuse |= !check.node.stack;
  if (!near.block) {
    check.report(Rule::kAccessAfterFree, [&](Finding& finding) {
      finding.message = fmt::format("{} {}, which was released long ago", verb_of(use), use.name);
    });
    return kFaulty;
  }
  if (near.is_freed) return report_freed(check, use, near.block);
  if (use.address >= near.base) return report_overrun(check, use, near.block);
  return report_on_block(check, use.past_end, Severity::kError, use, near.block, [&] {
    return fmt::format("{} {} before the start of its allocation", verb_of(use), use.name);
  });
}

Place report_on_host(Check& check, Rule rule, const MemoryUse& use, const HostBuffer& buffer,
                     FunctionRef<std::string()> message) {
  check.report(rule, [&](Finding& finding) {
    finding.message = message();
    use.explain(finding);
    add_host_location(finding, check, use.name, use.address, buffer);
  });
  return kFaulty;
}

Place judge_host_buffer(Check& check, const MemoryUse& use, const HostBuffer& buffer) {
  if (buffer.kind == HostKind::kFreedHeap) {
    return report_on_host(check, Rule::kHostAccessAfterFree, use, buffer, [&] {
      return fmt::format("{} {}, a heap block that was freed", verb_of(use), use.name);
    });
  }
  if (!fits(use.address - buffer.base, use.span, buffer.size)) {
    const Rule rule = use.past_end == Rule::kRangePastEnd ? use.past_end : Rule::kHostBufferOverrun;
    return report_on_host(check, rule, use, buffer,
                          [&] { return overrun_message(use, buffer.base + buffer.size); });
  }
  if (use.write && !buffer.writable) {
    return report_on_host(check, Rule::kWriteToReadOnly, use, buffer,
                          [&] { return fmt::format("writes {}, which is read-only", use.name); });
  }
  return {Place::Is::kPageable};
}

bool is_foreign(Check& check, uint64_t address) {
  if (!check.runtime.knows_memory(address)) return false;
  check.thread.last_foreign_page = address / kPageSize;
  return true;
}

Place judge_untracked(Check& check, const MemoryUse& use) {
  // The runtime is asked first only where it is likely to say yes.
  const bool ask_first =
      use.side == Side::kDevice || use.address / kPageSize == check.thread.last_foreign_page;
  if (ask_first && is_foreign(check, use.address)) return {Place::Is::kForeign};

  // Rows may step over pages that cannot be touched, so only blocks bound a strided access.
  HostBuffer buffer = find_host_buffer(use.address, use.span, use.write, check.site);
  if (buffer.kind == HostKind::kMapping && use.region && use.region->pitch > kPageSize &&
      !fits(use.address - buffer.base, use.span, buffer.size) &&
      find_host_buffer(use.region->end() - 1, 1, use.write, check.site).kind == buffer.kind) {
    return {Place::Is::kPageable};
  }
  if (is_program_memory(buffer.kind)) return judge_host_buffer(check, use, buffer);

  if (!ask_first && is_foreign(check, use.address)) return {Place::Is::kForeign};
  if (const Block before = registry().find_just_before(use.address)) {
    const uint64_t page_end = round_up(before->base + before->size, kPageSize);
    if (buffer.kind != HostKind::kRuntimeMapping || use.address <= page_end) {
      return report_overrun(check, use, before);
    }
  }
  if (buffer.kind == HostKind::kRuntimeMapping) return {Place::Is::kPageable};
  return report_on_host(check, Rule::kWildPointer, use, buffer, [&] {
    return fmt::format("{} ({}) points to nothing that is allocated", use.name, hex(use.address));
  });
}

}  // namespace

Place judge_memory(Check& check, const MemoryUse& use, Block block) {
  if (use.address == 0) {
    check.report(Rule::kNullPointer, [&](Finding& finding) {
      finding.message = fmt::format("{} is null", use.name);
      use.explain(finding);
    });
    return kFaulty;
  }
  if (block && block->is_live() && block->kind != BlockKind::kMapping) {
    return judge_live_block(check, use, block);
  }
  if (const auto near = guards_allocations() ? guards().around(use.address) : std::nullopt;
      near && near->hides(use.address)) {
    return judge_hidden(check, use, *near);
  }
  if (const Block reservation = registry().find(use.address, Space::kReservations);
      reservation && reservation->is_live()) {
    return judge_mappings(check, use, reservation);
  }
  if (block && block->is_live()) return {Place::Is::kForeign};
  if (block && is_still_freed(check, block, use.address)) return report_freed(check, use, block);
  return judge_untracked(check, use);
}

Place check_range(Check& check, const char* name, uint64_t address, const char* count_name,
                  uint64_t count, bool write) {
  const auto explain = [&](Finding& finding) {
    finding.details.push_back({"needs", fmt::format("{} = {}", count_name, bytes_text(count))});
  };
  return check_memory(check,
                      {name, address, count, write, Side::kDevice, Rule::kRangePastEnd, explain});
}

void require_hip_memory(Check& check, const Place& place, const char* name, uint64_t address) {
  if (place.is != Place::Is::kPageable ||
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
  if (is_hidden(address)) return true;
  // The runtime still knows what a pool has cached, and some versions what a reset has dropped.
  const bool may_linger = block->kind == BlockKind::kStreamOrdered ||
                          block->kind == BlockKind::kGraphOwned ||
                          block->state == BlockState::kDroppedByReset;
  const bool has_owner =
      check.runtime.knows_memory(address)
          ? !may_linger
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

}  // namespace hipcheck
