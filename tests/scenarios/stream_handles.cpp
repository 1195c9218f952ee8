// Streams and events by each of their entry points, alive and destroyed.
#include "tests/harness/scenario.h"

namespace {

hipStream_t stream_unless(bool destroyed) {
  hipStream_t stream = Stream().release();
  if (destroyed) OK(hipStreamDestroy(stream));
  return stream;
}

}  // namespace

BUG(copy_on_destroyed_stream, "stale-handle", may_crash()) {
  const DeviceBuffer<> buffer(64);
  hipStream_t stream = stream_unless(buggy);
  FLAGGED(hipMemsetAsync(buffer, 0, 64, stream));
}

BUG(stream_destroyed_twice, "freed-twice", may_crash()) {
  FLAGGED(hipStreamDestroy(stream_unless(buggy)));
}

BUG(stream_after_reset, "stale-handle", may_crash()) {
  hipStream_t stream = stream_unless(false);
  if (buggy) OK(RELATED("dropped", hipDeviceReset()));
  FLAGGED(hipStreamSynchronize(stream));
}

BUG(wait_for_destroyed_event, "stale-handle", may_crash()) {
  const Stream stream;
  hipEvent_t event = RELATED("created", Event().release());
  if (buggy) OK(RELATED("freed", hipEventDestroy(event)));
  FLAGGED(hipStreamWaitEvent(stream, event, 0));
}

BUG(event_for_a_stream, "unknown-handle", says("is an event"), may_crash()) {
  const Stream stream;
  const Event event;
  FLAGGED(hipStreamQuery(buggy ? reinterpret_cast<hipStream_t>(event.get()) : stream.get()));
}

BUG(garbage_event, "unknown-handle", may_crash()) {
  const Event event;
  FLAGGED(
      hipEventSynchronize(buggy ? reinterpret_cast<hipEvent_t>(0xcdcdcdcdcdcdcdcd) : event.get()));
}

BUG(event_never_created, "unknown-handle", says("event is null")) {
  const Event event;
  FLAGGED(hipEventRecord(buggy ? nullptr : event.get(), nullptr));
}

BUG(flag_in_pageable_memory, "pageable-for-device") {
  const Stream stream;
  const PinnedBuffer<uint32_t> pinned(1);
  const HostBuffer<uint32_t> pageable(1);
  FLAGGED(hipStreamWriteValue32(stream, buggy ? pageable.get() : pinned.get(), 1, 0));
}

CORRECT(every_way_to_make_and_ask_a_stream) {
  const uint32_t mask = 1;
  hipStream_t streams[3] = {};
  OK(hipStreamCreate(&streams[0]));
  OK(hipStreamCreateWithPriority(&streams[1], hipStreamNonBlocking, 0));
  OK(hipExtStreamCreateWithCUMask(&streams[2], 1, &mask));
  const Event event;
  for (hipStream_t stream : streams) {
    unsigned flags = 0;
    OK(hipStreamGetFlags(stream, &flags));
    OK(hipStreamGetFlags_spt(stream, &flags));
    OK(hipStreamWaitEvent_spt(stream, event, 0));
#if HIP_VERSION >= 50700000
    hipDevice_t device = -1;
    OK(hipStreamGetDevice(stream, &device));
    OK(hipEventRecord_spt(event, stream));
    int calls = 0;
    const auto count = [](void* counter) { ++*static_cast<int*>(counter); };
    OK(hipLaunchHostFunc(stream, count, &calls));
    OK(hipLaunchHostFunc_spt(stream, count, &calls));
    OK(hipStreamAddCallback_spt(
        stream, [](hipStream_t, hipError_t, void* counter) { ++*static_cast<int*>(counter); },
        &calls, 0));
    OK(hipStreamSynchronize(stream));
    ENSURE(calls == 3);
#endif
#if HIP_VERSION_MAJOR >= 7
    unsigned long long id = 0;
    OK(hipStreamGetId(stream, &id));
#endif
    OK(hipStreamSynchronize(stream));
    OK(hipStreamQuery_spt(stream));
    OK(hipStreamDestroy(stream));
  }
}
