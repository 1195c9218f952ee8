// Tracks which streams are being captured into a graph. It queries the runtime, because versions
// differ in what they capture and in what ends a capture.
#pragma once
#include <atomic>
#include <cstdint>

#include "validators/context/check.h"

namespace hipcheck {

struct NodeWork;

// A stream is counted from just before its capture begins until just after it ends.
struct CapturingStreams {
  std::atomic<uint32_t> count{0};
};

// While this is true, a wait or a synchronous copy by hipcheck could invalidate a capture.
inline bool any_capture_in_progress() {
  return per_process<CapturingStreams>().count.load(std::memory_order_acquire) != 0;
}

// `has_graph` if the program has supplied the graph, which then outlasts a failed capture.
void begin_capture(Check& check, Stream& stream, bool has_graph, FunctionRef<bool()> forward);
void end_capture(Check& check, Stream& stream, FunctionRef<bool()> forward);
// Call after hipStreamWaitEvent, which may have added the stream to a capture.
void join_capture(Check& check, Stream& stream);
// For a stream that is being destroyed.
void abandon_capture(Stream& stream);

// The outcome of a call on a capturing stream.
struct CapturedCall {
  bool succeeded = false;
  uint64_t graph = 0;
  uint64_t node = 0;

  // Whether the runtime ran the call instead of capturing it.
  bool ran_at_once() const { return succeeded && node == 0; }
  // Attaches `work` to the captured node, if there is one.
  void keep(Check& check, NodeWork work) const;
};

CapturedCall capture_call(Check& check, Stream& stream, FunctionRef<bool()> forward);

// Attaches the event record to the stream's last captured node, so that each launch repeats it.
void capture_event_record(Check& check, Stream& stream, uint64_t event);

}  // namespace hipcheck
