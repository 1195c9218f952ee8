// Which streams put their work into a graph instead of running it.
#pragma once
#include <atomic>
#include <cstdint>

namespace hipcheck {

// Counts a stream from before its capture begins until after that has ended.
inline constinit std::atomic<uint32_t> capturing_streams{0};

// While this holds, a wait or a synchronous copy of hipcheck's own could invalidate a capture.
inline bool any_capture_in_progress() {
  return capturing_streams.load(std::memory_order_acquire) != 0;
}

}  // namespace hipcheck
