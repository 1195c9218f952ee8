#include "validators/ordering/pending_downloads.h"

namespace hipcheck {
namespace {

// Each such copy waits for its stream, so a stream has at most one pending.
struct alignas(64) Slot {
  SpinLock lock;
  std::atomic<uint64_t> address;  // the download's, for the hooks to read without the lock
  PendingDownload download;
};

struct Slots {
  SegmentedArray<Slot, map_pages, 64> by_stream;
  std::atomic<uint32_t> used{0};
};

}  // namespace

void add_pending_download(Stream& stream, uint64_t address, const Origin& origin) {
  auto& slots = per_process<Slots>();
  Slot& slot = slots.by_stream.at(stream.number);
  for (uint32_t used = slots.used; used <= stream.number;) {
    slots.used.compare_exchange_weak(used, stream.number + 1);
  }
  // A tick of its own, which only a wait of the program's finishes.
  const auto hold_stream = ordering().enqueue(stream);
  const std::lock_guard hold(slot.lock);
  slot.download = {stream.epoch(), origin};
  slot.address = address;
}

std::optional<PendingDownload> take_pending_download(AddressRange range) {
  auto& slots = per_process<Slots>();
  for (uint32_t number = 0; number < slots.used; ++number) {
    Slot& slot = slots.by_stream[number];
    if (!range.contains(slot.address)) continue;
    // The hooks must not wait. Whoever has the lock is replacing the download anyway.
    const std::unique_lock hold(slot.lock, std::try_to_lock);
    if (!hold || !range.contains(slot.address)) continue;
    slot.address = 0;
    const PendingDownload download = slot.download;
    const Stream& stream = ordering().stream_of(download.epoch);
    if (download.epoch.tick > std::max(stream.finished.load(), stream.drained.load()))
      return download;
  }
  return std::nullopt;
}

}  // namespace hipcheck
