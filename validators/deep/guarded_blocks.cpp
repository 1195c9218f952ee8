#include "validators/deep/guarded_blocks.h"

#include <algorithm>

#include "validators/deep/guard_findings.h"

namespace hipcheck {
namespace {

// Repeated, these bytes form tiny floats, so a stray floating-point add changes them.
constexpr uint8_t kFirstCanary = 0x81;
constexpr uint8_t kCanaries = 47;

bool surrounds(const Backing& backing, uint64_t address) {
  return address - (backing.base - backing.guard_page_bytes) <
         backing.bytes + 2 * backing.guard_page_bytes;
}

}  // namespace

// Reports only after unlocking: reporting may load libraries, whose constructors may call HIP.
template <class Work>
void GuardedBlocks::inspect_and_report(Origin noticed, const Work& work) {
  GuardFindings found;
  {
    const std::lock_guard hold(lock_);
    work(found);
  }
  report_guard_findings(found, noticed);
}

GuardedBlock* GuardedBlocks::find(uint64_t address) {
  auto next = blocks_.upper_bound(address);
  if (next != blocks_.end() && surrounds(next->second.backing, address)) return &next->second;
  if (next == blocks_.begin()) return nullptr;
  GuardedBlock& before = std::prev(next)->second;
  return surrounds(before.backing, address) ? &before : nullptr;
}

void GuardedBlocks::add(Block block, const Backing& backing, DeviceBytes& memory) {
  const std::lock_guard hold(lock_);
  memory_ = &memory;
  GuardedBlock& guard = blocks_.try_emplace(block->base, block, backing).first->second;
  if (options().deep) guard.arm(memory, kFirstCanary + added_++ % kCanaries);
}

std::optional<GuardedRange> GuardedBlocks::around(uint64_t address) {
  const std::lock_guard hold(lock_);
  const GuardedBlock* guard = find(address);
  if (!guard) return std::nullopt;
  return GuardedRange{guard->block.get(), guard->base, guard->size, guard->backing,
                      guard->is_freed};
}

void GuardedBlocks::queue(GuardedBlock& guard, Epoch epoch) {
  if (!std::exchange(guard.is_queued, true)) waiting_[epoch.stream].push_back({epoch, guard.base});
}

void GuardedBlocks::suspect(const Check& check, const Launch& launch, Epoch epoch) {
  const std::lock_guard hold(lock_);
  for (const PassedAddress passed : launch.addresses) {
    GuardedBlock* guard = find(passed.address);
    if (!guard) continue;
    guard->add_suspect(
        {launch.kernel, &launch.parameter_of(passed), check.origin, check.node.stack}, epoch);
    queue(*guard, epoch);
  }
}

void GuardedBlocks::record_writes(std::span<const Access> accesses) {
  const std::lock_guard hold(lock_);
  const bool is_defined = std::ranges::all_of(accesses, [&](const Access& access) {
    const GuardedBlock* source =
        access.kind == AccessKind::kRead ? find(access.region.base) : nullptr;
    return !source || source->is_defined(access.region);
  });
  for (const Access& access : accesses) {
    GuardedBlock* guard = access.kind == AccessKind::kWrite ? find(access.region.base) : nullptr;
    if (guard) guard->add_write(access.region, is_defined);
  }
}

void GuardedBlocks::record_readback(const Access& source, Origin origin, Epoch epoch) {
  const std::lock_guard hold(lock_);
  GuardedBlock* guard = find(source.region.base);
  if (!guard) return;
  const bool is_first = sites_read_back_.insert(source.block->allocated_at).second;
  if (guard->add_readback(source.region, origin, epoch, is_first)) queue(*guard, epoch);
}

void GuardedBlocks::inspect_finished(Origin noticed) {
  inspect_and_report(noticed, [&](GuardFindings& found) {
    for (auto stream = waiting_.begin(); stream != waiting_.end();) {
      std::deque<Waiting>& queued = stream->second;
      while (!queued.empty() && is_over(queued.front().epoch)) {
        GuardedBlock* guard = find(queued.front().base);
        queued.pop_front();
        if (!guard) continue;
        guard->is_queued = false;
        if (const auto later = guard->inspect(*memory_, false, found)) queue(*guard, *later);
      }
      stream = queued.empty() ? waiting_.erase(stream) : std::next(stream);
    }
  });
}

void GuardedBlocks::inspect_after(const Launch& launch, Origin noticed) {
  inspect_and_report(noticed, [&](GuardFindings& found) {
    if (blocks_.size() <= kMostInspectedPerLaunch) {
      for (auto& [base, guard] : blocks_) guard.inspect(*memory_, true, found);
      return;
    }
    for (const PassedAddress passed : launch.addresses) {
      if (GuardedBlock* guard = find(passed.address)) guard->inspect(*memory_, true, found);
    }
  });
}

void GuardedBlocks::inspect_all(std::optional<int> device, Origin noticed) {
  inspect_and_report(noticed, [&](GuardFindings& found) {
    for (auto& [base, guard] : blocks_) {
      if (!device || guard.backing.device == device) guard.inspect(*memory_, true, found);
    }
  });
}

void GuardedBlocks::evict(Quarantine& from, std::vector<Backing>& evicted, GuardFindings& found) {
  auto oldest = blocks_.extract(from.bases.front());
  from.bases.pop_front();
  oldest.mapped().inspect(*memory_, true, found);
  from.bytes -= oldest.mapped().backing.held_bytes;
  evicted.push_back(oldest.mapped().backing);
}

std::vector<Backing> GuardedBlocks::quarantine(uint64_t base, Origin freed) {
  std::vector<Backing> evicted;
  inspect_and_report(freed, [&](GuardFindings& found) {
    GuardedBlock* guard = find(base);
    if (!guard) return;
    guard->inspect(*memory_, true, found);
    guard->arm_as_freed(*memory_);
    const uint64_t room = uint64_t{options().quarantine_size_mb} << 20;
    const uint64_t bytes = guard->backing.held_bytes;
    Quarantine& held = quarantines_[guard->backing.device];
    // A block larger than the quarantine goes to the front, so that it alone is evicted.
    held.bases.insert(bytes > room ? held.bases.begin() : held.bases.end(), base);
    held.bytes += bytes;
    while (held.bytes > room || held.bases.size() > kMostQuarantined) evict(held, evicted, found);
  });
  return evicted;
}

std::vector<Backing> GuardedBlocks::empty_quarantine(Origin noticed) {
  std::vector<Backing> evicted;
  inspect_and_report(noticed, [&](GuardFindings& found) {
    for (auto& [device, held] : quarantines_) {
      while (!held.bases.empty()) evict(held, evicted, found);
    }
  });
  return evicted;
}

std::vector<Backing> GuardedBlocks::forget_device(int device) {
  const std::lock_guard hold(lock_);
  std::vector<Backing> forgotten;
  quarantines_.erase(device);
  std::erase_if(blocks_, [&](const auto& entry) {
    const Backing& backing = entry.second.backing;
    if (backing.device == device) forgotten.push_back(backing);
    return backing.device == device;
  });
  return forgotten;
}

uint64_t GuardedBlocks::quarantined_bytes(int device) {
  const std::lock_guard hold(lock_);
  return quarantines_[device].bytes;
}

}  // namespace hipcheck
