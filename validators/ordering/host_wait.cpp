#include "validators/ordering/host_wait.h"

namespace hipcheck {

void HostWait::add_locked(Stream& stream, Wait wait) {
  Epoch latest = stream.epoch();
  const LatestCall& call = stream.latest_call;
  if (call.thread != calls_returned && call.is_under_way()) latest.tick = call.tick_before;
  (first_.stream ? others_.emplace_back() : first_) = {&stream, latest, stream.follows, wait,
                                                       stream.is_behind_gate()};
}

void HostWait::add_busy_streams(int device, StreamSet set, Wait wait) {
  ordering().for_each_busy_stream(device, set, [&](Stream& stream) { add_locked(stream, wait); });
}

void HostWait::Awaited::complete() const {
  if (is_behind_gate) {
    // The write that opened the gate may have been enqueued during the wait.
    const std::lock_guard hold(stream->lock);
    ordering().mark_waited(stream->follows, wait);
  }
  ordering().mark_waited(follows, wait);
  ordering().mark_waited(latest, wait);
}

void HostWait::complete() const {
  first_.complete();
  for (const Awaited& awaited : others_) awaited.complete();
}

}  // namespace hipcheck
