#include "validators/memory/registration.h"

#include <fmt/core.h>

#include <map>
#include <set>

#include "report/support/words.h"
#include "validators/memory/place.h"
#include "validators/memory/release.h"
#include "validators/ordering/races.h"
#include "validators/registry/block_text.h"

namespace hipcheck {
namespace {

constexpr const char* kName = "hostPtr";

struct Registrations {
  SpinLock lock;
  std::multimap<uint64_t, BlockRef> aliases;  // by host address
  std::map<uint64_t, size_t> repeats;         // registrations of what HIP already had
  std::set<uint64_t> failed;
};

Registrations& registrations() { return per_process<Registrations>(); }

// Programs round a range out to whole pages, which may then start or end in any other buffer.
void check_host_range(Check& check, uint64_t address, uint64_t size) {
  const HostBuffer buffer = find_host_buffer(address, size, false, check.site);
  const bool may_be_rounded_down = address % kPageSize == 0 && address != buffer.base &&
                                   buffer.kind != HostBuffer::Kind::kUnmapped;
  const uint64_t to_page_end = round_up(buffer.base + buffer.size, kPageSize) - address;
  const bool ends_in_last_page = buffer.kind != HostBuffer::Kind::kUnmapped &&
                                 buffer.kind != HostBuffer::Kind::kFreedHeap &&
                                 size < to_page_end + kPageSize;
  if (!may_be_rounded_down && !ends_in_last_page) {
    check_range(check, kName, address, "sizeBytes", size);
  }
}

void release_aliases(Check& check, uint64_t address) {
  const std::lock_guard hold(registrations().lock);
  const auto [first, end] = registrations().aliases.equal_range(address);
  for (auto alias = first; alias != end; ++alias) {
    if (const Block block = alias->second.get())
      registry().release(check.thread, block, check.origin);
  }
  registrations().aliases.erase(first, end);
}

// The runtime looks a pointer up by the nearest start before it. Ranges that overlap with different
// starts are therefore left for it to judge.
void forget_registrations_in(Check& check, uint64_t address, uint64_t size) {
  for (Block block;
       (block = registry().find_live_in(address, size)) && block->kind == BlockKind::kRegistered;) {
    release_aliases(check, block->base);
    registry().release(check.thread, block, check.origin);
  }
}

void set_failed(uint64_t address, bool has_failed) {
  const std::lock_guard hold(registrations().lock);
  if (has_failed) {
    registrations().failed.insert(address);
  } else {
    registrations().failed.erase(address);
  }
}

bool take_repeat(uint64_t address) {
  const std::lock_guard hold(registrations().lock);
  const auto found = registrations().repeats.find(address);
  if (found == registrations().repeats.end()) return false;
  if (--found->second == 0) registrations().repeats.erase(found);
  return true;
}

}  // namespace

void register_host_memory(Check& check, uint64_t address, uint64_t size,
                          FunctionRef<bool()> forward) {
  const Block existing = registry().find_live_in(address, size);
  if (existing && existing->contains(address)) {
    check.report(Rule::kRegisterTwice, [&](Finding& finding) {
      finding.message = fmt::format("{} is memory that HIP already has", kName);
      finding.details.push_back({kName, locate(address, *existing)});
      add_provenance(finding, *existing);
    });
  } else if (size != 0) {
    check_host_range(check, address, size);
    if (existing && !check.error()) {
      check.report(Rule::kRegisterTwice, [&](Finding& finding) {
        finding.message = fmt::format("the range overlaps {}, {} after {}", describe(*existing),
                                      bytes_text(existing->base - address), kName);
        add_provenance(finding, *existing);
      });
    }
  }
  const bool succeeded = forward();
  // Of two registrations at one address, the runtime keeps one.
  set_failed(address, !succeeded || (existing && existing->base == address));
  if (!succeeded) return;
  if (!existing) {
    watch_host_buffer(address);
    registry().add(
        check.thread, check.origin,
        {.kind = BlockKind::kRegistered, .base = address, .size = size, .device = check.device()});
  } else if (existing->kind == BlockKind::kRegistered && existing->base != address) {
    forget_registrations_in(check, address, size);
  } else if (existing->kind != BlockKind::kRegistered) {
    const std::lock_guard hold(registrations().lock);
    ++registrations().repeats[address];
  }
}

void unregister_host_memory(Check& check, uint64_t address, FunctionRef<bool()> forward) {
  if (take_repeat(address)) {
    forward();
    return;
  }
  const Block block = check_release(check, Releaser::kUnregister, address, kName);
  const int device = block ? block->device : check.device();
  const auto forward_with_aliases = [&] {
    // Before the runtime can hand the alias's addresses to another thread.
    if (block && !check.error()) release_aliases(check, block->base);
    return forward();
  };
  if (release_around(check, block, kName, forward_with_aliases)) {
    ordering().host_waited_for_device(device, Wait::kIncidental);
  }
}

void add_device_alias(Check& check, uint64_t host_address, uint64_t device_address) {
  const Block host = registry().find(host_address);
  if (!host || !host->is_live() || host->kind != BlockKind::kRegistered) return;
  const uint64_t base = device_address - (host_address - host->base);
  const std::lock_guard hold(registrations().lock);
  if (registry().find_live_in(base, host->size)) return;
  const Block alias = registry().add(check.thread, check.origin,
                                     {.kind = BlockKind::kDeviceAlias,
                                      .base = base,
                                      .size = host->size,
                                      .device = host->device,
                                      .flags = kLeakIgnored,
                                      .parent = host.id()});
  registrations().aliases.emplace(host->base, BlockRef(alias));
}

bool has_failed_to_register(uint64_t address) {
  const std::lock_guard hold(registrations().lock);
  return registrations().failed.contains(address);
}

}  // namespace hipcheck
