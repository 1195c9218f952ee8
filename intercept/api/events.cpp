#include "intercept/call/export.h"
#include "validators/checks/handles/handles.h"
#include "validators/graphs/capture.h"
#include "validators/graphs/node_work.h"
#include "validators/ordering/host_wait.h"
#include "validators/submit/releases.h"

namespace hipcheck {
namespace {

constexpr unsigned kDisableTiming = 2;
constexpr unsigned kInterprocess = 4;
constexpr unsigned kWaitExternal = 1;

struct IpcEventHandle {
  char bytes[64];
};

void create_event_with_flags(Call& call, Handle* event, unsigned flags) {
  call.require_pointer(event, "event");
  if (call.forward() && event) add_event(call, *event, (flags & kInterprocess) != 0);
  call.report_if_refused((flags & (kInterprocess | kDisableTiming)) == kInterprocess, "flags",
                         as_bits(flags), "has hipEventInterprocess without hipEventDisableTiming");
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "is no valid combination");
}

void create_event(Call& call, Handle* event) { create_event_with_flags(call, event, 0); }

void open_event(Call& call, Handle* event, IpcEventHandle) {
  call.require_pointer(event, "event");
  if (call.forward() && event) add_event(call, *event, true);
}

void destroy_event(Call& call, Handle handle) {
  call.log_arguments(CallRecord::Shape::kRelease, handle);
  release_around(call, check_destruction(call, BlockKind::kEvent, handle, "event"), "event",
                 call.forwarder());
}

void record(Call& call, Handle event_handle, Handle stream_handle) {
  Event* event = find_event(call, event_handle, "event");
  Stream* stream = call.stream(stream_handle);
  if (event && stream && stream->is_capturing()) [[unlikely]] {
    // Only an external record becomes a node; any other just marks a point in the graph.
    capture_call(call, *stream, call.forwarder())
        .keep(call, {.origin = call.origin, .recorded_events = {event_handle}});
  } else if (call.forward() && event && stream) {
    record_event(*event, *stream);
  }
}

void record_with_flags(Call& call, Handle event, Handle stream, unsigned) {
  record(call, event, stream);
}

void make_stream_wait(Call& call, Handle stream_handle, Handle event_handle, unsigned flags) {
  Stream* stream = call.stream(stream_handle);
  Event* event = find_event(call, event_handle, "event");
  if (stream && stream->is_capturing() && flags == kWaitExternal) [[unlikely]] {
    const CapturedCall captured = capture_call(call, *stream, call.forwarder());
    captured.keep(call, {call.origin, EventWait{event_handle}});
    if (captured.ran_at_once() && event) wait_for_event(*stream, *event);
  } else if (call.forward() && event && stream) {
    wait_for_event(*stream, *event);
    if (any_capture_in_progress()) join_capture(call, *stream);
  }
  const unsigned last_flag =
      call.needs_explaining() && call.runtime.has(HipChange::kStreamWaitTakesExternalFlag)
          ? kWaitExternal
          : 0;
  call.report_if_refused(flags > last_flag, "flags", as_bits(flags),
                         "is not a flag that this runtime knows");
}

void wait_on_host(Call& call, Handle handle) {
  const VectorClock awaited = work_before(find_event(call, handle, "event"));
  if (call.forward()) ordering().mark_waited(awaited, Wait::kPromised);
}

void measure_time(Call& call, float* ms, Handle start, Handle stop) {
  call.require_pointer(ms, "ms");
  VectorClock awaited = work_before(find_event(call, start, "start"));
  awaited.add(work_before(find_event(call, stop, "stop")));
  if (call.forward()) ordering().mark_waited(awaited, Wait::kPromised);
}

// hipcheck does not know a context's streams. To avoid false races, these two treat the work that
// they order as finished.
void record_in_context(Call& call, Handle, Handle event) {
  find_event(call, event, "event");
  HostWait(call.device(), StreamSet::kAll, Wait::kPromised).complete_if(call.forward());
}

void make_context_wait(Call& call, Handle, Handle event) { wait_on_host(call, event); }

}  // namespace

HIPCHECK_EVENT_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
