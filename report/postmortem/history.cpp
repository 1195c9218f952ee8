#include "report/postmortem/history.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/words.h"
#include "report/findings/block_words.h"
#include "report/log/view.h"
#include "report/symbols/names.h"
#include "report/symbols/symboliser.h"

namespace hipcheck {
namespace {

constexpr size_t kMostSites = 100;
constexpr size_t kMostFreed = 100;
constexpr size_t kMostThreads = 64;

bool is_used(const BlockRecord& block) { return block.state != BlockState::kUnused; }

// Leaves out views of other blocks, whose bytes would count twice, and the program's variables.
bool holds_memory(const BlockRecord& block) {
  constexpr BlockKind kViews[] = {BlockKind::kSymbol, BlockKind::kMapping, BlockKind::kDeviceAlias,
                                  BlockKind::kSuballocation, BlockKind::kReservation};
  return is_used(block) && block.size > 0 && block.parent == 0 &&
         std::ranges::find(kViews, block.kind) == std::end(kViews);
}

RelatedStack place(const char* role, ApiId api, StackId stack, const LogView& log,
                   Symboliser& symboliser) {
  return {role, std::string(log.api_name(api)), "", symboliser.stack(log.stack(stack))};
}

template <class T, class Key>
void keep_greatest(std::vector<T>& items, size_t most, const Key& key) {
  const auto end = items.begin() + static_cast<ptrdiff_t>(std::min(most, items.size()));
  std::ranges::partial_sort(items, end, std::greater(), key);
  items.erase(end, items.end());
}

void read_allocations(LoggedHistory& history, const LogView& log, Symboliser& symboliser) {
  using SiteKey = std::tuple<StackId, ApiId, BlockKind>;
  std::map<SiteKey, AllocationSite> by_key;
  std::vector<const BlockRecord*> freed;
  log.for_each_block([&](const BlockRecord& block) {
    if (!holds_memory(block)) return;
    AllocationSite& site = by_key[{block.allocated_at, block.allocated_by, block.kind}];
    if (block.is_live()) {
      ++site.live_blocks;
      ++history.live_blocks;
      site.live_bytes += block.size;
      history.live_bytes += block.size;
    } else {
      ++site.freed_blocks;
      site.freed_bytes += block.size;
      if (!log.header().finished) freed.push_back(&block);
    }
  });

  std::vector<std::pair<SiteKey, AllocationSite>> sites(by_key.begin(), by_key.end());
  keep_greatest(sites, kMostSites, [](const auto& each) {
    return std::pair(each.second.live_bytes, each.second.freed_bytes);
  });
  for (auto& [key, site] : sites) {
    const auto [stack, api, kind] = key;
    site.place = place("allocated", api, stack, log, symboliser);
    site.kind = noun_of(kind);
    history.sites.push_back(std::move(site));
  }

  keep_greatest(freed, kMostFreed,
                [](const BlockRecord* block) { return std::pair(block->freed_ms, block->serial); });
  for (const BlockRecord* block : freed) {
    history.recently_freed.push_back(describe_allocation(*block, log, symboliser));
  }
}

std::string call_text(const CallRecord& call, const LogView& log) {
  const std::string_view api = log.api_name(call.api);
  switch (call.shape) {
    case CallRecord::Shape::kAllocate:
      return fmt::format("{} of {}{}", api, bytes_text(call.bytes),
                         call.first == 0 ? "" : " at " + hex(call.first));
    case CallRecord::Shape::kRelease:
      return fmt::format("{} of {}", api, hex(call.first));
    case CallRecord::Shape::kCopy:
      return fmt::format("{} of {} from {} to {}", api, bytes_text(call.bytes), hex(call.second),
                         hex(call.first));
    case CallRecord::Shape::kFill:
      return fmt::format("{} of {} at {}", api, bytes_text(call.bytes), hex(call.first));
    case CallRecord::Shape::kLaunch: {
      const std::string kernel(log.text(static_cast<TextId>(call.first)));
      return fmt::format("{} of {}", api, kernel.empty() ? "a kernel" : demangled(kernel));
    }
    default:
      return std::string(api);
  }
}

// Read as a byte: a damaged log may hold a value that is not a valid bool.
bool has_returned(const CallRecord& call) {
  return *reinterpret_cast<const unsigned char*>(&call.returned) != 0;
}

ThreadHistory read_thread(const ThreadRecord& thread, const LogView& log, Symboliser& symboliser) {
  ThreadHistory history{thread.tid};
  const uint64_t calls = thread.calls;
  for (uint64_t n = calls - std::min(calls, ThreadRecord::kRecentCalls); n < calls; ++n) {
    const CallRecord& call = thread.recent[n % ThreadRecord::kRecentCalls];
    history.calls.push_back(
        {call_text(call, log), has_returned(call), symboliser.stack(log.stack(call.stack))});
  }
  return history;
}

void read_memory_usage(LoggedHistory& history, const UsageRecord& usage) {
  const uint32_t shift = std::min(usage.interval_shift, 31U);
  history.interval_ms = uint64_t{1} << shift;
  int64_t level = 0;
  for (uint64_t i = 0; i < usage.intervals.size() && i <= usage.last_ms >> shift; ++i) {
    const int64_t before = level;
    __builtin_add_overflow(level, usage.intervals[i].change, &level);
    history.memory.push_back(
        {i << shift, std::max({before, level, usage.intervals[i].highest}), level});
  }
}

}  // namespace

bool is_address_range(const BlockRecord& block) { return is_used(block) && !is_handle(block.kind); }

Allocation describe_allocation(const BlockRecord& block, const LogView& log,
                               Symboliser& symboliser) {
  Allocation allocation{block.base, block.size, describe_block(block, log.text(block.name)),
                        block.is_live()};
  allocation.places.push_back(
      place(beginning_of(block), block.allocated_by, block.allocated_at, log, symboliser));
  if (!allocation.live) {
    allocation.places.push_back(
        place(end_of(block), block.freed_by, block.freed_at, log, symboliser));
  }
  return allocation;
}

std::vector<ThreadHistory> read_threads(const LogView& log, Symboliser& symboliser, size_t most) {
  std::vector<const ThreadRecord*> threads;
  log.for_each_thread([&](const ThreadRecord& thread) {
    if (thread.calls > 0) threads.push_back(&thread);
  });
  keep_greatest(threads, most, [](const ThreadRecord* thread) {
    const uint64_t calls = thread->calls;
    return std::pair(!has_returned(thread->recent[(calls - 1) % ThreadRecord::kRecentCalls]),
                     calls);
  });
  std::vector<ThreadHistory> histories;
  histories.reserve(threads.size());
  for (const ThreadRecord* thread : threads) {
    histories.push_back(read_thread(*thread, log, symboliser));
  }
  return histories;
}

LoggedHistory read_history(const LogView& log, Symboliser& symboliser) {
  LoggedHistory history;
  read_allocations(history, log, symboliser);
  if (!log.header().finished) history.threads = read_threads(log, symboliser, kMostThreads);
  read_memory_usage(history, log.header().usage);
  return history;
}

}  // namespace hipcheck
