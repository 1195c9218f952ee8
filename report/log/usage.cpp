// The run's clock, and device memory over time.
#include <algorithm>
#include <cstdlib>
#include <ctime>

#include "report/log/locks.h"
#include "report/log/log.h"
#include "report/log/mirror.h"
#include "report/log/store.h"

namespace hipcheck {
namespace {

// A meter flushes at this many bytes, which bounds each thread's error in the recorded peak.
constexpr int64_t kPublishFrom = int64_t{1} << 20;

constinit std::atomic<uint32_t> start_ms{0};

uint32_t coarse_ms() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &time);
  return static_cast<uint32_t>(time.tv_sec * 1000 + time.tv_nsec / 1'000'000);
}

void join_neighbours(UsageRecord& usage) {
  auto& intervals = usage.intervals;
  for (size_t i = 0; i < intervals.size(); i += 2) {
    intervals[i / 2] = {intervals[i].change + intervals[i + 1].change,
                        std::max(intervals[i].highest, intervals[i + 1].highest)};
  }
  std::fill(intervals.begin() + intervals.size() / 2, intervals.end(), UsageRecord::Interval{});
  ++usage.interval_shift;
}

}  // namespace

void start_clock() { start_ms = coarse_ms(); }

uint32_t now_ms() {
  const uint32_t start = start_ms.load(std::memory_order_relaxed);
  return start == 0 ? 0 : coarse_ms() - start;
}

void UsageMeter::add(int64_t bytes, uint32_t now) {
  const bool ticked = now != since_ms_;
  if (ticked) [[unlikely]] {
    flush();
    since_ms_ = now;
  }
  unpublished_ += bytes;
  highest_ = std::max(highest_, unpublished_);
  if (ticked || std::abs(unpublished_) >= kPublishFrom) [[unlikely]] {
    flush();
  }
}

void UsageMeter::flush() {
  if (unpublished_ == 0 && highest_ == 0) return;
  const std::lock_guard hold(usage_lock);
  UsageRecord& usage = log_header().usage;
  while (since_ms_ >> usage.interval_shift >= UsageRecord::kIntervals) {
    join_neighbours(usage);
    save_to_log_header(usage);
  }
  UsageRecord::Interval& interval = usage.intervals[since_ms_ >> usage.interval_shift];
  const int64_t highest = usage.current + highest_;
  interval = {interval.change + unpublished_, std::max(interval.highest, highest)};
  if (highest > usage.peak) {
    usage.peak = highest;
    usage.peak_ms = since_ms_;
  }
  usage.current += unpublished_;
  usage.last_ms = std::max(usage.last_ms, since_ms_);
  save_to_log_header(interval);
  save_if_in(log_parts.header, &usage, offsetof(UsageRecord, intervals));
  unpublished_ = highest_ = 0;
}

}  // namespace hipcheck
