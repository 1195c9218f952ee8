// Maps the program's stream and event handles to the ordering model.
#pragma once
#include <cstdint>

#include "validators/context/check.h"

namespace hipcheck {

struct Event {
  SpinLock lock;
  VectorClock recorded;  // the stream's clock at the latest hipEventRecord
  bool interprocess = false;
};

void add_stream(Check& check, uint64_t handle, StreamKind kind, int device);
Stream& stream_of(Block block);
Stream* look_up_stream(Check& check, uint64_t handle, const char* name);
// Reports a handle that is certainly bad, and returns null for it. `handle` must not be 0.
inline Stream* find_stream(Check& check, uint64_t handle, const char* name) {
  const auto& last = check.thread.last_stream;
  return handle == last.handle && last.block->is_live() && last.block->serial == last.serial
             ? last.stream
             : look_up_stream(check, handle, name);
}
Stream& per_thread_stream(Check& check);

Block add_event(Check& check, uint64_t handle, bool interprocess);
Event* find_event(Check& check, uint64_t handle, const char* name);

// Call these after the HIP call has succeeded.
void record_event(Event& event, Stream& stream);
void wait_for_event(Stream& stream, Event& event);
// What a wait for the event that begins now will cover.
VectorClock work_before(Event* event);

}  // namespace hipcheck
