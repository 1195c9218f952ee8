// Happens-before between the work on streams. It depends on the calls made, never on how fast the
// device is. A wait that any thread has completed counts for the whole process.
#pragma once
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <vector>

#include "base/per_process.h"
#include "base/segmented_array.h"
#include "base/spin_lock.h"
#include "validators/ordering/vector_clock.h"
#include "validators/registry/devices.h"

namespace hipcheck {

// Whether the host waited for some work, and whether HIP promises that it does.
enum class Wait : uint8_t { kNone, kIncidental, kPromised };

enum class StreamKind : uint8_t { kNull, kPerThread, kBlocking, kNonBlocking };

// Work through which streams can be ordered without hipcheck seeing how.
enum class HiddenSync : uint8_t {
  kGate,    // waits for a value, a semaphore or another process
  kSignal,  // can be noticed by the host or another process
  kKernel,  // can set or poll a flag
};

struct alignas(64) Stream {
  SpinLock lock;
  StreamKind kind = StreamKind::kNull;
  std::atomic<bool> awaits_device_wait{false};
  std::atomic<bool> awaits_null_stream{false};
  uint32_t number = 0;
  int device = 0;
  std::atomic<uint64_t> tick{0};
  std::atomic<uint64_t> null_tick{0};  // of the null stream's work that it follows
  VectorClock follows;

  uint64_t handle = 0;
  std::atomic<uint64_t> capture{0};               // the graph that its work goes into, if any
  std::array<std::atomic<uint64_t>, 3> latest{};  // tick, by Hidden
  // Apart from the rest, since other threads read these all the time.
  alignas(64) std::atomic<uint64_t> finished{0};  // ticks up to this were waited for
  std::atomic<uint64_t> drained{0};               // the same, if only incidentally

  // Made as one word: copying one whose fields were just stored apart stalls the processor.
  Epoch epoch() const {
    return std::bit_cast<Epoch>(tick.load(std::memory_order_relaxed) | uint64_t{number}
                                                                           << Epoch::kTickBits);
  }
  bool is_capturing() const { return capture.load(std::memory_order_acquire) != 0; }
  void mark(HiddenSync work) {
    latest[static_cast<size_t>(work)].store(epoch().tick, std::memory_order_relaxed);
  }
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

  // Puts one piece of work on the stream, after whatever the null stream's rules make it follow.
  // Returns with the stream locked, so that its epoch and clock are those of this work.
  [[nodiscard]] std::unique_lock<SpinLock> enqueue(Stream& stream);

  // Enqueues a marker. Then `clock` holds it and all that it follows.
  void record(Stream& stream, VectorClock& clock);
  // Enqueues a wait for all that `clock` holds.
  void wait_on_stream(Stream& stream, const VectorClock& clock);

  void host_waited(const VectorClock& clock, Wait wait);
  void host_waited(Stream& stream, Wait wait);
  void host_waited_for_device(int device, Wait wait);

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

  // Whether a gate that nothing seen has opened may be holding back either side.
  bool is_gated(Epoch earlier, const Stream& later) const;
  // Whether work after `earlier` could have told `later`, or the host, that it is done.
  bool may_have_signalled(Epoch earlier, const Stream& later) const;

 private:
  struct alignas(64) Device {
    SpinLock lock;  // taken before a stream's
    std::atomic<Stream*> null_stream{nullptr};
    std::atomic<bool> has_unwaited{false};
    std::atomic<bool> has_unfollowed{false};
    std::vector<Stream*> unwaited;    // have had work since the last wait for the device
    std::vector<Stream*> unfollowed;  // block, and have had work since the null stream's last
  };

  Device& device_of(int device) { return devices_[device_slot(device)]; }
  Stream& create_null_stream(int device);
  void add_progress_of(Stream& stream, VectorClock& clock) const;
  void follow(Stream& stream, const VectorClock& clock) const;
  void follow_blocking_streams(Device& device, Stream& null);
  void follow_null_stream(Stream& stream, Stream& null);
  void list_as_busy(Device& device, Stream& stream);
  void mark_waited(Epoch epoch, Wait wait) const;

  std::array<Device, kMaxDevices> devices_;
  SegmentedArray<Stream*> streams_;
  std::atomic<uint32_t> stream_count_{0};
  SpinLock lock_;
  std::vector<Stream*> destroyed_;  // oldest first
};

inline Ordering& ordering() { return per_process<Ordering>(); }

// Whether the host has waited for this work, even if only by a wait that HIP does not promise.
inline bool is_over(Epoch epoch) {
  return ordering().is_finished(epoch) || epoch.tick <= ordering().stream_of(epoch).drained;
}

}  // namespace hipcheck
