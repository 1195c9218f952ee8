// Which streams put their work into a graph instead of running it. The runtime is asked, since
// versions differ in what they capture and in what ends a capture.
#pragma once
#include <atomic>
#include <cstdint>

#include "validators/context/check.h"

namespace hipcheck {

struct NodeWork;

// Counts a stream from before its capture begins until after that has ended.
struct CapturingStreams {
  std::atomic<uint32_t> count{0};
};

// While this holds, a wait or a synchronous copy of hipcheck's own could invalidate a capture.
inline bool any_capture_in_progress() {
  return per_process<CapturingStreams>().count.load(std::memory_order_acquire) != 0;
}

// `has_graph` if the program has supplied the graph, which then outlasts a failed capture.
void begin_capture(Check& check, Stream& stream, bool has_graph, FunctionRef<bool()> forward);
void end_capture(Check& check, Stream& stream, FunctionRef<bool()> forward);
// After a wait for an event, which may have drawn the stream into a capture.
void join_capture(Check& check, Stream& stream);
// For a stream that is being destroyed.
void abandon_capture(Stream& stream);

// What became of a call on a capturing stream.
struct CapturedCall {
  bool succeeded = false;
  uint64_t graph = 0;
  uint64_t node = 0;

  // This runtime does not capture such calls.
  bool ran_at_once() const { return succeeded && node == 0; }
  // Makes this the work of the node, if there is one.
  void keep(Check& check, NodeWork work) const;
};

CapturedCall capture_call(Check& check, Stream& stream, FunctionRef<bool()> forward);

// Has each launch record the event with the work that the stream captured last.
void capture_event_record(Check& check, Stream& stream, uint64_t event);

}  // namespace hipcheck
