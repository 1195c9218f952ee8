#include "validators/ordering/ordering.h"

#include <algorithm>
#include <new>

namespace hipcheck {
namespace {

// A destroyed stream's number is not reused at once, so that findings can still name the stream.
constexpr ptrdiff_t kDestroyedStreamsKept = 32;
constexpr uint32_t kMaxStreams = 1 << 20;

void raise_to(std::atomic<uint64_t>& mark, uint64_t tick) {
  uint64_t seen = mark.load(std::memory_order_relaxed);
  while (seen < tick && !mark.compare_exchange_weak(seen, tick)) {
  }
}

bool blocks(const Stream& stream) {
  return stream.kind == StreamKind::kBlocking || stream.kind == StreamKind::kPerThread;
}

bool has_after(const Stream& stream, HiddenSync work, uint64_t tick) {
  return stream.latest[static_cast<size_t>(work)] > tick;
}

}  // namespace

Stream& Ordering::create_stream(int device, StreamKind kind, uint64_t handle) {
  const std::lock_guard hold(lock_);
  // A device's lists may still hold a destroyed stream, so it stays with its device.
  const auto old_enough =
      destroyed_.begin() + std::max<ptrdiff_t>(0, std::ssize(destroyed_) - kDestroyedStreamsKept);
  const auto reusable = std::find_if(destroyed_.begin(), old_enough, [&](const Stream* stream) {
    return stream->device == device && stream->kind == kind;
  });
  Stream* stream = nullptr;
  if (reusable != old_enough) {
    stream = *reusable;
    destroyed_.erase(reusable);
    host_waited(*stream, Wait::kPromised);
  } else {
    const uint32_t number = stream_count_;
    if (number == kMaxStreams) throw std::bad_alloc();
    if (destroyed_.capacity() <= number) destroyed_.reserve(size_t{2} * (number + 1));
    stream = streams_.at(number) = new Stream{.kind = kind, .number = number, .device = device};
    stream_count_ = number + 1;
  }
  stream->handle = handle;
  for (auto& tick : stream->latest) tick = 0;
  return *stream;
}

Stream& Ordering::create_null_stream(int device) {
  Device& owner = device_of(device);
  const std::lock_guard hold(owner.lock);
  if (!owner.null_stream) owner.null_stream = &create_stream(device, StreamKind::kNull, 0);
  return *owner.null_stream;
}

void Ordering::destroy_stream(Stream& stream) noexcept {
  host_waited(stream, Wait::kIncidental);
  const std::lock_guard hold(lock_);
  destroyed_.push_back(&stream);
}

void Ordering::add_progress_of(Stream& stream, VectorClock& clock) const {
  const std::lock_guard hold(stream.lock);
  clock.add(stream.follows);
  clock.add(stream.epoch());
}

// The stream is locked.
void Ordering::follow(Stream& stream, const VectorClock& clock) const {
  stream.follows.add(clock);
  stream.follows.drop_if(
      [&](Epoch epoch) { return epoch.stream == stream.number || is_finished(epoch); });
}

[[gnu::noinline]] void Ordering::follow_blocking_streams(Device& device, Stream& null) {
  const std::lock_guard hold(device.lock);
  VectorClock progress;
  for (Stream* stream : device.unfollowed) {
    stream->awaits_null_stream = false;
    add_progress_of(*stream, progress);
  }
  const std::lock_guard hold_null(null.lock);
  follow(null, progress);
  device.unfollowed.clear();
  device.has_unfollowed = false;
}

[[gnu::noinline]] void Ordering::follow_null_stream(Stream& stream, Stream& null) {
  const Epoch latest = null.epoch();
  VectorClock progress;
  if (!is_finished(latest)) add_progress_of(null, progress);
  const std::lock_guard hold(stream.lock);
  follow(stream, progress);
  raise_to(stream.null_tick, latest.tick);
}

[[gnu::noinline]] void Ordering::list_as_busy(Device& device, Stream& stream) {
  const std::lock_guard hold(device.lock);
  if (!stream.awaits_device_wait) {
    device.unwaited.push_back(&stream);
    device.has_unwaited = stream.awaits_device_wait = true;
  }
  if (blocks(stream) && !stream.awaits_null_stream) {
    device.unfollowed.push_back(&stream);
    device.has_unfollowed = stream.awaits_null_stream = true;
  }
}

std::unique_lock<SpinLock> Ordering::enqueue(Stream& stream) {
  Device& device = device_of(stream.device);
  if (stream.kind == StreamKind::kNull) {
    if (device.has_unfollowed) follow_blocking_streams(device, stream);
  } else if (blocks(stream)) {
    Stream* null = device.null_stream;
    if (null && null->epoch().tick > stream.null_tick) follow_null_stream(stream, *null);
  }
  // Whoever takes the stream off a list then reads its tick under its lock, so work that finds
  // the stream listed while holding that lock cannot be overlooked.
  std::unique_lock hold(stream.lock);
  while (!stream.awaits_device_wait || (blocks(stream) && !stream.awaits_null_stream)) {
    hold.unlock();
    list_as_busy(device, stream);
    hold.lock();
  }
  stream.tick.store(stream.epoch().tick + 1, std::memory_order_relaxed);
  return hold;
}

void Ordering::record(Stream& stream, VectorClock& clock) {
  const auto hold = enqueue(stream);
  clock = stream.follows;
  clock.add(stream.epoch());
}

void Ordering::wait_on_stream(Stream& stream, const VectorClock& clock) {
  const auto hold = enqueue(stream);
  follow(stream, clock);
}

void Ordering::mark_waited(Epoch epoch, Wait wait) const {
  Stream& stream = stream_of(epoch);
  raise_to(wait == Wait::kPromised ? stream.finished : stream.drained, epoch.tick);
}

void Ordering::host_waited(const VectorClock& clock, Wait wait) {
  for (const Epoch epoch : clock) mark_waited(epoch, wait);
}

void Ordering::host_waited(Stream& stream, Wait wait) {
  if (wait == Wait::kNone) return;
  const std::lock_guard hold(stream.lock);
  host_waited(stream.follows, wait);
  mark_waited(stream.epoch(), wait);
  if (wait == Wait::kPromised) stream.follows.clear();
}

void Ordering::host_waited_for_device(int number, Wait wait) {
  Device& device = device_of(number);
  if (wait == Wait::kNone || !device.has_unwaited) return;
  const std::lock_guard hold(device.lock);
  for (Stream* stream : device.unwaited) {
    if (wait == Wait::kPromised) stream->awaits_device_wait = false;
    host_waited(*stream, wait);
  }
  if (wait == Wait::kPromised) {
    device.unwaited.clear();
    device.has_unwaited = false;
  }
}

bool Ordering::is_gated(Epoch earlier, const Stream& later) const {
  const auto behind_gate = [&](Epoch epoch) {
    return has_after(stream_of(epoch), HiddenSync::kGate, stream_of(epoch).finished);
  };
  const auto follows_gate = [&](Stream& stream) {
    const std::lock_guard hold(stream.lock);
    return behind_gate(stream.epoch()) ||
           std::any_of(stream.follows.begin(), stream.follows.end(), behind_gate);
  };
  return follows_gate(stream_of(earlier)) || follows_gate(stream_of(later.epoch()));
}

bool Ordering::may_have_signalled(Epoch earlier, const Stream& later) const {
  bool has_listener = has_after(later, HiddenSync::kKernel, later.finished);
  bool has_kernel = false;
  for (uint32_t number = 0; number < stream_count_; ++number) {
    Stream& stream = *streams_[number];
    has_listener |= has_after(stream, HiddenSync::kGate, 0);
    const std::lock_guard hold(stream.lock);
    if (number != earlier.stream && !stream.follows.follows(earlier)) continue;
    const uint64_t since = number == earlier.stream ? earlier.tick : stream.finished.load();
    if (has_after(stream, HiddenSync::kSignal, since)) return true;
    has_kernel |= has_after(stream, HiddenSync::kKernel, since);
  }
  return has_kernel && has_listener;
}

}  // namespace hipcheck
