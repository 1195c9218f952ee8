#include "validators/ordering/ordering.h"

#include <algorithm>
#include <new>
#include <utility>

namespace hipcheck {
namespace {

// A destroyed stream's number is not reused at once, so that findings can still name the stream.
constexpr size_t kDestroyedStreamsKept = 32;
constexpr uint32_t kMaxStreams = 1 << 20;

void raise_to(std::atomic<uint64_t>& mark, uint64_t tick) {
  uint64_t seen = mark.load(std::memory_order_relaxed);
  while (seen < tick && !mark.compare_exchange_weak(seen, tick)) {
  }
}

// The stream is locked.
VectorClock progress_of(const Stream& stream) {
  VectorClock progress = stream.follows;
  progress.add(stream.epoch());
  return progress;
}

}  // namespace

constinit thread_local CallCounter* calls_returned = nullptr;

Stream& Ordering::create_stream(int device, StreamKind kind, uint64_t handle) {
  const std::lock_guard hold(lock_);
  // A device's lists may still hold a destroyed stream, so it keeps its device and kind.
  DestroyedStreams& destroyed = destroyed_streams(device, kind);
  Stream* stream = nullptr;
  if (destroyed.count > kDestroyedStreamsKept) {
    stream = std::exchange(destroyed.oldest, destroyed.oldest->next_destroyed);
    --destroyed.count;
    mark_all_waited(*stream, Wait::kPromised);
  } else {
    const uint32_t number = stream_count_;
    if (number == kMaxStreams) throw std::bad_alloc();
    stream = streams_.at(number) = new Stream{.kind = kind, .number = number, .device = device};
    stream_count_ = number + 1;
  }
  stream->handle = handle;
  stream->gate_tick = stream->kernel_tick = 0;
  return *stream;
}

Stream& Ordering::create_null_stream(int device) {
  Device& owner = device_of(device);
  const std::lock_guard hold(owner.lock);
  if (!owner.null_stream) owner.null_stream = &create_stream(device, StreamKind::kNull, 0);
  return *owner.null_stream;
}

void Ordering::destroy_stream(Stream& stream) noexcept {
  mark_all_waited(stream, Wait::kIncidental);
  const std::lock_guard hold(lock_);
  DestroyedStreams& destroyed = destroyed_streams(stream.device, stream.kind);
  (destroyed.count++ == 0 ? destroyed.oldest : destroyed.newest->next_destroyed) = &stream;
  destroyed.newest = &stream;
}

[[gnu::noinline]] void Ordering::follow_blocking_streams(Device& device, Stream& null) {
  const std::lock_guard hold(device.lock);
  VectorClock progress;
  for (Stream* stream : device.unfollowed) {
    const std::lock_guard hold_stream(stream->lock);
    stream->awaits_null_stream = false;
    if (is_finished(stream->epoch())) continue;
    progress.add(stream->follows);
    progress.add(stream->epoch());
  }
  const std::lock_guard hold_null(null.lock);
  null.follows.add(progress);
  device.unfollowed.clear();
  device.has_unfollowed = false;
}

[[gnu::noinline]] void Ordering::follow_null_stream(Stream& stream, Stream& null) {
  const Epoch latest = null.epoch();
  VectorClock progress;
  if (!is_finished(latest)) {
    const std::lock_guard hold(null.lock);
    progress = progress_of(null);
  }
  const std::lock_guard hold(stream.lock);
  stream.follows.add(progress);
  raise_to(stream.null_tick, latest.tick);
}

[[gnu::noinline]] void Ordering::list_as_busy(Device& device, Stream& stream) {
  const std::lock_guard hold(device.lock);
  if (!stream.awaits_device_wait) {
    device.unwaited.push_back(&stream);
    device.has_unwaited = stream.awaits_device_wait = true;
  }
  if (stream.synchronises_with_null_stream() && !stream.awaits_null_stream) {
    device.unfollowed.push_back(&stream);
    device.has_unfollowed = stream.awaits_null_stream = true;
  }
}

VectorClock Ordering::record(Stream& stream) {
  const auto hold = enqueue(stream);
  return progress_of(stream);
}

void Ordering::wait_on_stream(Stream& stream, const VectorClock& clock) {
  const auto hold = enqueue(stream);
  stream.follows.add(clock);
}

void Ordering::for_each_busy_stream(int number, StreamSet set, FunctionRef<void(Stream&)> visit) {
  Device& device = device_of(number);
  const std::lock_guard hold(device.lock);
  // Finished streams leave the list here, so that a wait does not pay for idle ones twice.
  const auto visit_list = [&](std::vector<Stream*>& list, std::atomic<bool> Stream::* is_listed) {
    std::erase_if(list, [&](Stream* stream) {
      const std::lock_guard hold_stream(stream->lock);
      const bool is_busy = !is_finished(stream->epoch());
      if (is_busy) visit(*stream);
      (stream->*is_listed).store(is_busy, std::memory_order_relaxed);
      return !is_busy;
    });
    return !list.empty();
  };
  if (set == StreamSet::kAll) {
    device.has_unwaited = visit_list(device.unwaited, &Stream::awaits_device_wait);
    return;
  }
  device.has_unfollowed = visit_list(device.unfollowed, &Stream::awaits_null_stream);
  if (Stream* null = device.null_stream) {
    const std::lock_guard hold_null(null->lock);
    visit(*null);
  }
}

void Ordering::mark_waited(Epoch epoch, Wait wait) const {
  Stream& stream = stream_of(epoch);
  raise_to(wait == Wait::kPromised ? stream.finished : stream.drained, epoch.tick);
}

void Ordering::mark_waited(const VectorClock& clock, Wait wait) const {
  clock.mark_waited(wait, [&](Epoch epoch) { mark_waited(epoch, wait); });
}

// Only for a stream on which no more work can arrive.
void Ordering::mark_all_waited(Stream& stream, Wait wait) const {
  const std::lock_guard hold(stream.lock);
  mark_waited(stream.follows, wait);
  mark_waited(stream.epoch(), wait);
}

}  // namespace hipcheck
