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
  std::optional<Contents> before;   // at the time of the call; empty if it could not be read
  std::optional<Contents> written;  // empty for a copy, whose source is on the device

  bool comes_after(Epoch work) const {
    return epoch.stream == work.stream ? epoch.tick >= work.tick : follows.follows(work);
  }
  bool could_have_left(const Contents& found) const { return !written || written == found; }
};

// The latest writes of one stream.
struct FlagWrites {
  static constexpr size_t kKept = 16;
  SpinLock lock;
  uint64_t count = 0;
  uint64_t forgotten_copy_tick = 0;
  std::array<FlagWrite, kKept> ring;
  FlagWrites* next = nullptr;
};

struct FlagTable {
  SegmentedArray<FlagWrites*> by_stream;  // each entry is under its stream's lock
  std::atomic<FlagWrites*> list{nullptr};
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

// Each stream's writes are locked while they are visited.
void for_each_unfinished_write(FunctionRef<void(const FlagWrites&, const FlagWrite&)> visit) {
  for (FlagWrites* writes = per_process<FlagTable>().list; writes; writes = writes->next) {
    const std::lock_guard hold(writes->lock);
    for (const FlagWrite& write : writes->ring) {
      if (write.epoch.tick != 0 && !is_over(write.epoch)) visit(*writes, write);
    }
  }
}

std::optional<Contents> read_by_system_call(AddressRange flag) {
  Contents contents{};
  if (read_memory(flag.base, contents.data(), flag.size) != flag.size) return std::nullopt;
  return contents;
}

// The device may be writing these bytes, so sanitizers must not see the read.
[[gnu::no_sanitize("thread", "address")]] Contents read_pinned(AddressRange flag) {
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

// The flag must have changed, and no write that does not follow this one may explain the change.
bool has_arrived(const FlagWrite& write) {
  const std::optional<Contents> found = read_by_system_call(write.flag);
  if (!found || found == write.before || !write.could_have_left(*found)) return false;
  bool has_rival = false;
  for_each_unfinished_write([&](const FlagWrites&, const FlagWrite& other) {
    const bool overlaps =
        other.flag.contains(write.flag.base) || write.flag.contains(other.flag.base);
    const bool is_same_flag =
        other.flag.base == write.flag.base && other.flag.size == write.flag.size;
    has_rival |= overlaps && !other.comes_after(write.epoch) &&
                 (!is_same_flag || other.could_have_left(*found));
  });
  return !has_rival;
}

}  // namespace

void expect_flag(Stream& stream, AddressRange flag, std::optional<uint64_t> value) {
  FlagWrite write{.flag = flag, .before = read_before_write(flag, !value)};
  if (value) std::memcpy(write.written.emplace().data(), &*value, flag.size);
  const std::lock_guard hold(stream.lock);
  write.epoch = stream.epoch();
  write.follows = stream.follows;
  FlagWrites& writes = writes_of(stream);
  const std::lock_guard hold_writes(writes.lock);
  FlagWrite& slot = writes.ring[writes.count++ % FlagWrites::kKept];
  if (!slot.written) writes.forgotten_copy_tick = slot.epoch.tick;
  slot = std::move(write);
}

bool is_finished_by_flag(Epoch work) {
  std::vector<FlagWrite> candidates;
  for_each_unfinished_write([&](const FlagWrites& writes, const FlagWrite& write) {
    const bool may_have_forgotten_rival =
        !is_over({writes.forgotten_copy_tick, write.epoch.stream});
    if (write.before && write.comes_after(work) && !may_have_forgotten_rival) {
      candidates.push_back(write);
    }
  });
  const auto arrived = std::ranges::find_if(candidates, has_arrived);
  if (arrived != candidates.end()) {
    ordering().mark_waited(arrived->follows, Wait::kPromised);
    ordering().mark_waited(arrived->epoch, Wait::kPromised);
  }
  return ordering().is_finished(work);
}

}  // namespace hipcheck
