#include "validators/ordering/polled_flags.h"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/process/memory_map.h"
#include "validators/registry/registry.h"

namespace hipcheck {
namespace {

using Contents = std::array<uint8_t, kLargestFlag>;

struct FlagWrite {
  AddressRange flag;
  Epoch epoch;
  VectorClock follows;
  // At the time of the call. Empty if it could not be read, or a change would prove nothing.
  std::optional<Contents> before;
  std::optional<Contents> written;  // empty for a copy, whose source is on the device
  // FlagTable::scans when `before` was read, and when this write was first seen to be over.
  uint64_t read_at = 0;
  uint64_t over_at = UINT64_MAX;

  bool comes_after(Epoch work) const {
    return epoch.stream == work.stream ? epoch.tick >= work.tick : follows.follows(work);
  }
  // Whether this write could make it look as if `other` had arrived.
  bool could_pass_for(const FlagWrite& other) const {
    if (!flag.contains(other.flag.base) && !other.flag.contains(flag.base)) return false;
    const bool is_same_flag = flag.base == other.flag.base && flag.size == other.flag.size;
    return !is_same_flag || !written || !other.written || written == other.written;
  }
};

// The latest writes of one stream.
struct FlagWrites {
  static constexpr size_t kKept = 16;
  SpinLock lock;
  std::atomic<bool> are_all_over{false};  // as of the last scan
  uint64_t count = 0;
  uint64_t forgotten_copy_tick = 0;
  std::array<FlagWrite, kKept> ring;
  FlagWrites* next = nullptr;
};

struct FlagTable {
  SegmentedArray<FlagWrites*> by_stream;  // each entry is under its stream's lock
  std::atomic<FlagWrites*> list{nullptr};
  std::atomic<uint64_t> scans{0};
};

FlagWrites& writes_of(const Stream& stream) {
  auto& table = per_process<FlagTable>();
  FlagWrites*& writes = table.by_stream.at(stream.number);
  if (!writes) {
    writes = new FlagWrites{.next = table.list};
    while (!table.list.compare_exchange_weak(writes->next, writes)) {
    }
  }
  return *writes;
}

// Visits the writes that are not over, each under its stream's lock, and dates the others.
void scan_writes(FunctionRef<void(const FlagWrite&)> visit) {
  auto& table = per_process<FlagTable>();
  for (FlagWrites* writes = table.list; writes; writes = writes->next) {
    if (writes->are_all_over) continue;
    const std::lock_guard hold(writes->lock);
    bool are_all_over = true;
    for (FlagWrite& write : writes->ring) {
      if (write.epoch.tick == 0 || write.over_at != UINT64_MAX) continue;
      if (is_over(write.epoch)) {
        write.over_at = ++table.scans;
      } else {
        are_all_over = false;
        visit(write);
      }
    }
    writes->are_all_over = are_all_over;
  }
}

std::optional<Contents> read_by_system_call(AddressRange flag) {
  Contents contents{};
  if (read_memory(flag.base, contents.data(), flag.size) != flag.size) return std::nullopt;
  return contents;
}

// The device may be writing these bytes, so sanitizers must not see the read.
[[gnu::no_sanitize_thread]] Contents read_pinned(AddressRange flag) {
  Contents contents{};
  const auto* bytes = reinterpret_cast<const volatile uint8_t*>(flag.base);
  for (uint64_t i = 0; i < flag.size; ++i) contents[i] = bytes[i];
  return contents;
}

// Only what the runtime allocated is sure to be readable. Small copies are too frequent for a
// system call, and reading managed memory would migrate it.
std::optional<Contents> read_before_write(AddressRange flag, bool is_copy) {
  const Block block = registry().find(flag.base);
  if (!block || !block->is_live() || block->kind == BlockKind::kManaged ||
      flag.size > block->base + block->size - flag.base) {
    return std::nullopt;
  }
  if (block->kind == BlockKind::kPinned) return read_pinned(flag);
  return is_copy ? std::nullopt : read_by_system_call(flag);
}

// A write on another stream that may have landed after `before` was read.
bool has_rival_elsewhere(const FlagWrite& write) {
  const auto is_rival = [&](const FlagWrite& other) {
    return other.epoch.stream != write.epoch.stream && other.over_at > write.read_at &&
           other.could_pass_for(write) && !other.comes_after(write.epoch);
  };
  for (FlagWrites* writes = per_process<FlagTable>().list; writes; writes = writes->next) {
    const std::lock_guard hold(writes->lock);
    if (std::ranges::any_of(writes->ring, is_rival)) return true;
  }
  return false;
}

bool has_arrived(const FlagWrite& write) {
  const std::optional<Contents> found = read_by_system_call(write.flag);
  return found && found != write.before && (!write.written || found == write.written) &&
         !has_rival_elsewhere(write);
}

}  // namespace

void expect_flag(Stream& stream, AddressRange flag, std::optional<uint64_t> value) {
  FlagWrite write{.flag = flag, .read_at = per_process<FlagTable>().scans};
  if (value) std::memcpy(write.written.emplace().data(), &*value, flag.size);
  std::unique_lock hold_stream(stream.lock);
  write.epoch = stream.epoch();
  write.follows = stream.follows;
  FlagWrites& writes = writes_of(stream);
  hold_stream.unlock();

  const std::lock_guard hold(writes.lock);
  const auto is_rival = [&](const FlagWrite& earlier) {
    return earlier.could_pass_for(write) && !is_over(earlier.epoch);
  };
  if (is_over({writes.forgotten_copy_tick, stream.number}) &&
      std::ranges::none_of(writes.ring, is_rival)) {
    write.before = read_before_write(flag, !value);
  }
  FlagWrite& slot = writes.ring[writes.count++ % FlagWrites::kKept];
  if (!slot.written) writes.forgotten_copy_tick = slot.epoch.tick;
  slot = std::move(write);
  writes.are_all_over.store(false, std::memory_order_relaxed);
}

void finish_work_before_arrived_flags(std::span<const Epoch> work) {
  std::vector<FlagWrite> candidates;
  scan_writes([&](const FlagWrite& write) {
    const auto precedes_it = [&](Epoch epoch) { return write.comes_after(epoch); };
    if (write.before && std::ranges::any_of(work, precedes_it)) candidates.push_back(write);
  });
  for (const FlagWrite& write : candidates) {
    if (!has_arrived(write)) continue;
    ordering().mark_waited(write.follows, Wait::kPromised);
    ordering().mark_waited(write.epoch, Wait::kPromised);
  }
  if (!candidates.empty()) scan_writes([](const FlagWrite&) {});  // to date those just finished
}

}  // namespace hipcheck
