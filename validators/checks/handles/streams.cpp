#include "validators/checks/handles/streams.h"

#include "validators/checks/handles/handles.h"
#include "validators/registry/block_state.h"

namespace hipcheck {
namespace {

struct Adoption : SpinLock {};

// Registers a stream or event whose creation hipcheck did not see, at its first use. Locked,
// because several threads may make that first use at once.
[[gnu::noinline]] Block adopt_if_unseen(Check& check, uint64_t handle, FunctionRef<Block()> add) {
  if (handle == 0 || check.unseen_handle.value != handle) return {};
  const std::lock_guard hold(per_process<Adoption>());
  const Block known = registry().find_handle(handle);
  return known && known->is_live() && known->kind == check.unseen_handle.kind ? known : add();
}

Block add_stream_block(Check& check, const Origin& origin, Stream& stream) {
  const Block block = registry().create(
      check.thread, origin,
      {.kind = BlockKind::kStream, .base = stream.handle, .device = stream.device});
  state_of<Stream*>(block) = &stream;
  registry().publish(check.thread, block);
  return block;
}

}  // namespace

void add_stream(Check& check, uint64_t handle, StreamKind kind, int device) {
  add_stream_block(check, check.origin, ordering().create_stream(device, kind, handle));
}

Stream& stream_of(Block block) { return *state_of<Stream*>(block); }

[[gnu::flatten]] Stream* look_up_stream(Check& check, uint64_t handle, const char* name) {
  Block block = require_handle(check, BlockKind::kStream, handle, name);
  if (!block) [[unlikely]] {
    block = adopt_if_unseen(check, handle, [&] {
      // Its synchronisation may be unseen too, so its races are reported only as notes.
      Stream& stream = ordering().create_stream(check.device(), StreamKind::kBlocking, handle);
      stream.gate_tick = ~uint64_t{0};
      return add_stream_block(check, {}, stream);
    });
    if (!block) return nullptr;
  }
  if (block->allocated_by == 0) {
    check.unseen_handle = {name, handle, BlockKind::kStream};
  } else {
    check.thread.last_stream = {handle, block->serial, &*block, &stream_of(block)};
  }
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
      registry().create(check.thread, check.origin,
                        {.kind = BlockKind::kEvent, .base = handle, .device = check.device()});
  state_of<Event>(block).interprocess = interprocess;
  registry().publish(check.thread, block);
  return block;
}

Event* find_event(Check& check, uint64_t handle, const char* name) {
  Block block = require_handle(check, BlockKind::kEvent, handle, name);
  if (!block)
    block = adopt_if_unseen(check, handle, [&] { return add_event(check, handle, true); });
  return block ? &state_of<Event>(block) : nullptr;
}

void record_event(Event& event, Stream& stream) {
  const std::lock_guard hold(event.lock);
  event.recorded = ordering().record(stream);
  if (event.interprocess) stream.mark_as_signal();
}

void wait_for_event(Stream& stream, Event& event) {
  const std::lock_guard hold(event.lock);
  ordering().wait_on_stream(stream, event.recorded);
  if (event.interprocess) stream.mark_as_gate();
}

VectorClock work_before(Event* event) {
  if (!event) return {};
  const std::lock_guard hold(event->lock);
  return event->recorded;
}

}  // namespace hipcheck
