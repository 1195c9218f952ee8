#include "validators/submit/registration.h"

#include "validators/checks/memory/registration.h"
#include "validators/checks/memory/release.h"
#include "validators/host/host_memory.h"
#include "validators/registry/registrations.h"
#include "validators/submit/releases.h"
#include "validators/submit/waits.h"

namespace hipcheck {
namespace {

constexpr const char* kName = "hostPtr";

// The runtime resolves a pointer to the nearest registration that starts before it. hipcheck does
// not model that, so it stops tracking registrations that overlap with different starts.
void forget_registrations_in(Check& check, uint64_t address, uint64_t size) {
  for (Block block;
       (block = registry().find_live_in(address, size)) && block->kind == BlockKind::kRegistered;) {
    for (const Block alias : registrations().take_aliases(block->base))
      registry().release(check.thread, alias, check.origin);
    registry().release(check.thread, block, check.origin);
  }
}

}  // namespace

void register_host_memory(Check& check, uint64_t address, uint64_t size,
                          FunctionRef<bool()> forward) {
  const Block existing = check_registration(check, address, size);
  const bool succeeded = forward();
  // Of two registrations at one address, the runtime keeps one.
  registrations().set_failed(address, !succeeded || (existing && existing->base == address));
  if (!succeeded) return;
  if (!existing) {
    watch_host_buffer(address);
    registry().add(
        check.thread, check.origin,
        {.kind = BlockKind::kRegistered, .base = address, .size = size, .device = check.device()});
  } else if (existing->kind == BlockKind::kRegistered && existing->base != address) {
    forget_registrations_in(check, address, size);
  } else if (existing->kind != BlockKind::kRegistered) {
    registrations().add_redundant(address);
  }
}

void unregister_host_memory(Check& check, uint64_t address, FunctionRef<bool()> forward) {
  if (registrations().take_redundant(address)) {
    forward();
    return;
  }
  const Block block = check_release(check, Releaser::kUnregister, address, kName);
  const int device = block ? block->device : check.device();
  const auto forward_with_aliases = [&] {
    const std::vector<Block> aliases =
        block ? registrations().take_aliases(block->base) : std::vector<Block>();
    if (release_all_around(check, aliases, forward)) return true;
    for (const Block alias : aliases) registrations().add_alias(block->base, [&] { return alias; });
    return false;
  };
  const HostWait wait = wait_of_release(check, BlockKind::kRegistered, device);
  wait.complete_if(release_around(check, block, kName, forward_with_aliases));
}

void add_device_alias(Check& check, uint64_t host_address, uint64_t device_address) {
  const Block host = registry().find(host_address);
  if (!host || !host->is_live() || host->kind != BlockKind::kRegistered) return;
  const uint64_t base = device_address - (host_address - host->base);
  registrations().add_alias(host->base, [&] {
    if (registry().find_live_in(base, host->size)) return Block();
    return registry().add(check.thread, check.origin,
                          {.kind = BlockKind::kDeviceAlias,
                           .base = base,
                           .size = host->size,
                           .device = host->device,
                           .flags = kLeakIgnored,
                           .parent = host.id()});
  });
}

}  // namespace hipcheck
