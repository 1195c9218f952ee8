#include "validators/ordering/streams.h"

#include "validators/registry/handles.h"

namespace hipcheck {
namespace {

struct Objects {
  SegmentedArray<Stream*> streams;
  SegmentedArray<Event*> events;  // kept for whichever event next has the block's id
};

Event& event_of(Block block) { return *per_process<Objects>().events[block.id()]; }

// A stream or event that was created by a route that hipcheck does not see.
bool is_unseen(const Check& check, uint64_t handle) {
  return handle != 0 && check.unseen_handle.value == handle;
}

}  // namespace

[[gnu::noinline]] Block add_stream(Check& check, uint64_t handle, StreamKind kind, int device) {
  Stream& stream = ordering().create_stream(device, kind, handle);
  const Block block = registry().add(
      check.thread, check.origin, {.kind = BlockKind::kStream, .base = handle, .device = device});
  per_process<Objects>().streams.at(block.id()) = &stream;
  return block;
}

Stream& stream_of(Block block) { return *per_process<Objects>().streams[block.id()]; }

[[gnu::flatten]] Stream* find_stream(Check& check, uint64_t handle, const char* name) {
  Block block = require_handle(check, BlockKind::kStream, handle, name);
  if (!block) [[unlikely]] {
    if (!is_unseen(check, handle)) return nullptr;
    // What it waits for may be unseen too, so its races are no more than notes.
    block = add_stream(check, handle, StreamKind::kBlocking, check.device());
    block->allocated_by = 0;
    stream_of(block).latest[static_cast<size_t>(Hidden::kGate)] = ~uint64_t{0};
  }
  if (block->allocated_by == 0) check.unseen_handle = {name, handle, BlockKind::kStream};
  return &stream_of(block);
}

Stream& per_thread_stream(Check& check) {
  const auto device = static_cast<size_t>(check.device());
  std::vector<Stream*>& streams = check.thread.per_thread_streams;
  if (streams.size() <= device) streams.resize(device + 1);
  if (!streams[device]) {
    streams[device] =
        &ordering().create_stream(check.device(), StreamKind::kPerThread, check.thread.record.tid);
  }
  return *streams[device];
}

Block add_event(Check& check, uint64_t handle, bool interprocess) {
  const Block block =
      registry().add(check.thread, check.origin,
                     {.kind = BlockKind::kEvent, .base = handle, .device = check.device()});
  Event*& event = per_process<Objects>().events.at(block.id());
  if (!event) event = new Event;
  event->recorded.clear();
  event->interprocess = interprocess;
  return block;
}

Event* find_event(Check& check, uint64_t handle, const char* name) {
  Block block = require_handle(check, BlockKind::kEvent, handle, name);
  if (!block && is_unseen(check, handle)) block = add_event(check, handle, true);
  return block ? &event_of(block) : nullptr;
}

void record_event(Event& event, Stream& stream) {
  const std::lock_guard hold(event.lock);
  ordering().record(stream, event.recorded);
  if (event.interprocess) stream.mark(Hidden::kSignal);
}

void wait_for_event(Stream& stream, Event& event) {
  const std::lock_guard hold(event.lock);
  ordering().wait_on_stream(stream, event.recorded);
  if (event.interprocess) stream.mark(Hidden::kGate);
}

void host_waited_for(Event& event) {
  const std::lock_guard hold(event.lock);
  ordering().host_waited(event.recorded, Wait::kPromised);
  event.recorded.clear();
}

}  // namespace hipcheck
