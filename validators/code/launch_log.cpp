#include "validators/code/launch_log.h"

#include <algorithm>

#include "validators/ordering/ordering.h"

namespace hipcheck {
namespace {

struct LaunchLogs {
  SpinLock lock;
  std::vector<const LaunchLog*> all;
};

}  // namespace

void LaunchLog::add(const Launch& launch, Epoch epoch, Origin origin, StackId node_stack) {
  constexpr size_t kMostAddresses = kAddresses / 8;
  const auto kept = static_cast<uint16_t>(std::min(launch.addresses.size(), kMostAddresses));
  const uint32_t first = address_count_.load(std::memory_order_relaxed);
  address_count_.store(first + kept, std::memory_order_relaxed);
  for (uint32_t i = 0; i < kept; ++i) addresses_[(first + i) % kAddresses] = launch.addresses[i];
  const uint64_t count = count_.load(std::memory_order_relaxed);
  entries_[count % kLaunches] = {launch.kernel, epoch, origin.stack, node_stack,
                                 first,         kept,  origin.api};
  count_.store(count + 1, std::memory_order_release);
}

// As with a seqlock, the writer keeps running: copy each entry, then check that it was not
// overwritten.
void LaunchLog::append_unfinished(std::vector<LoggedLaunch>& launches) const {
  const uint64_t end = count_;
  for (uint64_t number = end - std::min<uint64_t>(end, kLaunches); number < end; ++number) {
    const Entry entry = entries_[number % kLaunches];
    LoggedLaunch logged{{entry.kernel}, {entry.api, entry.stack}, entry.node_stack};
    for (uint32_t i = 0; i < entry.addresses; ++i) {
      logged.launch.addresses.push_back(addresses_[(entry.first_address + i) % kAddresses]);
    }
    std::atomic_thread_fence(std::memory_order_acquire);
    if (count_ - number - 1 >= kLaunches - 1 || is_over(entry.epoch)) continue;
    if (address_count_ - entry.first_address > kAddresses) logged.launch.addresses.clear();
    launches.push_back(std::move(logged));
  }
}

LaunchLog& create_launch_log() {
  auto* log = new LaunchLog;
  auto& logs = per_process<LaunchLogs>();
  const std::lock_guard hold(logs.lock);
  logs.all.push_back(log);
  return *log;
}

std::vector<LoggedLaunch> unfinished_launches() {
  std::vector<LoggedLaunch> launches;
  auto& logs = per_process<LaunchLogs>();
  const std::lock_guard hold(logs.lock);
  for (const LaunchLog* log : logs.all) log->append_unfinished(launches);
  return launches;
}

}  // namespace hipcheck
