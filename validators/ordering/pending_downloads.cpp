#include "validators/ordering/pending_downloads.h"

#include <map>
#include <unordered_map>
#include <utility>

namespace hipcheck {
namespace {

// Each such copy waits for its stream, so a stream has at most one pending.
struct PendingDownloads {
  SpinLock lock;

  std::map<uint64_t, PendingDownload> by_address;
  std::unordered_map<uint32_t, uint64_t> address_by_stream;
};

}  // namespace

void add_pending_download(Stream& stream, uint64_t address, const Origin& origin) {
  // The download gets a tick of its own, which only a later wait by the program finishes.
  std::unique_lock hold_stream = ordering().enqueue(stream);
  const Epoch epoch = stream.epoch();
  hold_stream.unlock();
  auto& pending = per_process<PendingDownloads>();
  const std::lock_guard hold(pending.lock);
  const uint64_t previous = std::exchange(pending.address_by_stream[stream.number], address);
  if (const auto old = pending.by_address.find(previous);
      previous != address && old != pending.by_address.end() &&
      old->second.epoch.stream == stream.number) {
    pending.by_address.erase(old);
  }
  pending.by_address[address] = {epoch, origin};
}

std::optional<PendingDownload> take_pending_download(AddressRange range) {
  auto& pending = per_process<PendingDownloads>();
  // The munmap hook must neither wait for long nor free: a garbage collector may have stopped the
  // thread that holds a lock.
  constexpr int kTries = 1000;
  std::unique_lock hold(pending.lock, std::defer_lock);
  for (int tries = 0; !hold.try_lock(); ++tries) {
    if (tries == kTries) return std::nullopt;
  }
  std::optional<PendingDownload> unfinished;
  for (auto entry = pending.by_address.lower_bound(range.base);
       entry != pending.by_address.end() && range.contains(entry->first); ++entry) {
    if (!is_over(entry->second.epoch)) unfinished = entry->second;
    entry->second.epoch.tick = 0;
  }
  return unfinished;
}

}  // namespace hipcheck
