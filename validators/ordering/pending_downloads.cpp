#include "validators/ordering/pending_downloads.h"

#include <map>
#include <unordered_map>
#include <utility>

namespace hipcheck {
namespace {

// Each such copy waits for its stream, so a stream has at most one pending.
struct PendingDownloads {
  SpinLock lock;
  std::atomic<bool> is_empty{true};  // for the hooks to read without the lock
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
  pending.is_empty.store(false, std::memory_order_relaxed);
}

std::optional<PendingDownload> take_pending_download(AddressRange range) {
  auto& pending = per_process<PendingDownloads>();
  if (pending.is_empty) return std::nullopt;
  const std::lock_guard hold(pending.lock);
  std::optional<PendingDownload> unfinished;
  for (auto entry = pending.by_address.lower_bound(range.base);
       entry != pending.by_address.end() && range.contains(entry->first);
       entry = pending.by_address.erase(entry)) {
    if (!is_over(entry->second.epoch)) unfinished = entry->second;
  }
  pending.is_empty.store(pending.by_address.empty(), std::memory_order_relaxed);
  return unfinished;
}

}  // namespace hipcheck
