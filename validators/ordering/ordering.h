// Happens-before between the work on streams. docs/internals/ordering.md gives the invariants.
#pragma once
#include <array>
#include <atomic>
#include <cstdint>
#include <vector>

#include "base/per_process.h"
#include "base/segmented_array.h"
#include "validators/ordering/stream.h"
#include "validators/registry/devices.h"

namespace hipcheck {

enum class StreamSet : uint8_t {
  kAll,
  kNullAndBlocking,  // those that work on the null stream follows
};

class Ordering {
 public:
  Stream& null_stream(int device) {
    Stream* stream = device_of(device).null_stream.load(std::memory_order_acquire);
    return stream ? *stream : create_null_stream(device);
  }
  Stream& create_stream(int device, StreamKind kind, uint64_t handle);
  void destroy_stream(Stream& stream) noexcept;
  Stream& stream_of(Epoch epoch) const { return *streams_[epoch.stream]; }
  uint32_t stream_count() const { return stream_count_; }

  // Puts one piece of work on the stream, after whatever the null stream's rules make it follow.
  // Returns with the stream locked, so that its epoch and clock are those of this work.
  [[nodiscard]] std::unique_lock<SpinLock> enqueue(Stream& stream);

  // Enqueues a marker, and returns a clock that holds it and all that it follows.
  VectorClock record(Stream& stream);
  // Enqueues a wait for all that `clock` holds.
  void wait_on_stream(Stream& stream, const VectorClock& clock);

  // Visits, each locked, streams that between them follow all unfinished work of the set.
  void for_each_busy_stream(int device, StreamSet set, FunctionRef<void(Stream&)> visit);
  bool is_idle(int device) { return !device_of(device).has_unwaited; }

  // The host has seen this work end.
  void mark_waited(const VectorClock& clock, Wait wait) const;
  void mark_waited(Epoch epoch, Wait wait) const;

  bool is_finished(Epoch epoch) const {
    return epoch.tick <= stream_of(epoch).finished.load(std::memory_order_acquire);
  }
  // How the current work of `stream`, which is locked, comes to follow `earlier`.
  Wait order_of(Epoch earlier, const Stream& stream) const {
    if (earlier.stream == stream.number || is_finished(earlier) ||
        stream.follows.follows(earlier)) {
      return Wait::kPromised;
    }
    return earlier.tick <= stream_of(earlier).drained ? Wait::kIncidental : Wait::kNone;
  }

 private:
  // Oldest first, linked by Stream::next_destroyed.
  struct DestroyedStreams {
    Stream* oldest = nullptr;
    Stream* newest = nullptr;
    size_t count = 0;
  };

  struct alignas(64) Device {
    SpinLock lock;  // taken before a stream's
    std::atomic<Stream*> null_stream{nullptr};
    std::atomic<bool> has_unwaited{false};
    std::atomic<bool> has_unfollowed{false};
    std::vector<Stream*> unwaited;    // all streams that may have unfinished work
    std::vector<Stream*> unfollowed;  // blocking streams with work since the null stream's last
    std::array<DestroyedStreams, 4> destroyed;  // by StreamKind, under Ordering::lock_
  };

  Device& device_of(int device) { return devices_[device_slot(device)]; }
  DestroyedStreams& destroyed_streams(int device, StreamKind kind) {
    return device_of(device).destroyed[static_cast<size_t>(kind)];
  }
  Stream& create_null_stream(int device);
  void follow_blocking_streams(Device& device, Stream& null);
  void follow_null_stream(Stream& stream, Stream& null);
  void mark_all_waited(Stream& stream, Wait wait) const;
  static void list_as_busy(Device& device, Stream& stream);

  std::array<Device, kMaxDevices> devices_;
  SegmentedArray<Stream*> streams_;
  std::atomic<uint32_t> stream_count_{0};
  SpinLock lock_;
};

inline std::unique_lock<SpinLock> Ordering::enqueue(Stream& stream) {
  Device& device = device_of(stream.device);
  const bool is_blocking = stream.synchronises_with_null_stream();
  if (stream.kind == StreamKind::kNull) {
    if (device.has_unfollowed) follow_blocking_streams(device, stream);
  } else if (is_blocking) {
    Stream* null = device.null_stream;
    if (null && null->epoch().tick > stream.null_tick) follow_null_stream(stream, *null);
  }
  // A stream leaves a list only under its own lock, so if it is listed while that lock is held,
  // whoever next reads the list will see this work.
  std::unique_lock hold(stream.lock);
  while (!stream.awaits_device_wait || (is_blocking && !stream.awaits_null_stream)) {
    hold.unlock();
    list_as_busy(device, stream);
    hold.lock();
  }
  const uint64_t tick = stream.epoch().tick;
  const CallCounter* thread = calls_returned;
  const uint64_t call = thread ? thread->load(std::memory_order_relaxed) : 0;
  if (stream.latest_call.number != call || stream.latest_call.thread != thread) {
    stream.latest_call = {thread, call, tick};
  }
  stream.tick.store(tick + 1, std::memory_order_relaxed);
  return hold;
}

inline Ordering& ordering() { return per_process<Ordering>(); }

// Whether the host has waited for this work, even if only by a wait that HIP does not promise.
inline bool is_over(Epoch epoch) {
  return ordering().is_finished(epoch) || epoch.tick <= ordering().stream_of(epoch).drained;
}

}  // namespace hipcheck
