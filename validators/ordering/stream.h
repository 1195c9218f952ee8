// A stream as the ordering model sees it.
#pragma once
#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdint>

#include "base/spin_lock.h"
#include "validators/ordering/vector_clock.h"

namespace hipcheck {

enum class StreamKind : uint8_t { kNull, kPerThread, kBlocking, kNonBlocking };

// Counts the HIP calls that one thread has returned from. It is never freed.
using CallCounter = std::atomic<uint64_t>;
extern constinit thread_local CallCounter* calls_returned;

// Work is recorded before its call is forwarded. Until that call returns the runtime may not have
// the work yet, so another thread's wait does not cover it.
struct LatestCall {
  const CallCounter* thread = nullptr;
  uint64_t number = 0;
  uint64_t tick_before = 0;

  bool is_under_way() const { return thread && thread->load(std::memory_order_acquire) == number; }
};

struct alignas(64) Stream {
  SpinLock lock;
  StreamKind kind = StreamKind::kNull;
  // Whether it is on its device's lists `unwaited` and `unfollowed`.
  std::atomic<bool> awaits_device_wait{false};
  std::atomic<bool> awaits_null_stream{false};
  uint32_t number = 0;
  int device = 0;
  std::atomic<uint64_t> tick{0};
  std::atomic<uint64_t> null_tick{0};  // of the null stream's work that it follows
  std::atomic<uint64_t> capture{0};    // the graph that its work goes into, if any
  LatestCall latest_call;
  VectorClock follows;  // what happens before its latest work

  // Ticks of its latest work of two kinds that can order streams unseen.
  std::atomic<uint64_t> gate_tick{0};    // waits for a value, a semaphore or another process
  std::atomic<uint64_t> kernel_tick{0};  // can set or poll a flag
  // What the host or another process can learn to be done, by noticing this stream's signals.
  uint64_t signalled_tick = 0;
  VectorClock signalled;

  uint64_t handle = 0;
  Stream* next_destroyed = nullptr;

  // On a cache line of their own, since other threads read these all the time.
  alignas(64) std::atomic<uint64_t> finished{0};  // the host has waited for ticks up to this
  std::atomic<uint64_t> drained{0};               // the same, by a wait that HIP does not promise

  // Built as one word: copying an Epoch whose bit fields were just stored stalls the processor.
  Epoch epoch() const {
    return std::bit_cast<Epoch>(tick.load(std::memory_order_relaxed) | uint64_t{number}
                                                                           << Epoch::kTickBits);
  }
  bool is_capturing() const { return capture.load(std::memory_order_acquire) != 0; }
  bool synchronises_with_null_stream() const {
    return kind == StreamKind::kBlocking || kind == StreamKind::kPerThread;
  }
  bool is_behind_gate() const { return gate_tick > finished; }

  // Each of these describes the stream's latest work.
  void mark_as_gate() { gate_tick.store(epoch().tick, std::memory_order_relaxed); }
  void mark_as_kernel() { kernel_tick.store(epoch().tick, std::memory_order_relaxed); }
  // Noticing a signal shows that all earlier work is done, and for a small one that it is too.
  void mark_as_signal(bool shows_own_end = false) {
    const std::lock_guard hold(lock);
    signalled_tick = std::max<uint64_t>(signalled_tick, epoch().tick - !shows_own_end);
    signalled = follows;
  }
};

}  // namespace hipcheck
