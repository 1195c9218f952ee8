#include "validators/ordering/unseen_order.h"

#include <set>

namespace hipcheck {
namespace {

struct PendingCallbacks {
  SpinLock lock;
  std::set<std::pair<uint64_t, uint64_t>> epochs;  // stream and tick

  // Forgets callbacks whose return went unseen, once later work on their stream has finished.
  auto oldest_on(const Stream& stream) {
    return epochs.erase(epochs.lower_bound({stream.number, 0}),
                        epochs.lower_bound({stream.number, stream.finished.load()}));
  }
};

bool has_callback_up_to(Epoch work) {
  auto& pending = per_process<PendingCallbacks>();
  const std::lock_guard hold(pending.lock);
  const auto oldest = pending.oldest_on(ordering().stream_of(work));
  return oldest != pending.epochs.end() && oldest->first == work.stream &&
         oldest->second <= work.tick;
}

// Each stream is locked while it is tested.
bool any_stream(FunctionRef<bool(const Stream&)> test) {
  for (uint32_t number = 0; number < ordering().stream_count(); ++number) {
    Stream& stream = ordering().stream_of({0, number});
    const std::lock_guard hold(stream.lock);
    if (test(stream)) return true;
  }
  return false;
}

bool follows_gate(Stream& stream) {
  const std::lock_guard hold(stream.lock);
  return stream.is_behind_gate() || stream.follows.find([](Epoch epoch) {
    return !ordering().is_finished(epoch) && ordering().stream_of(epoch).is_behind_gate();
  });
}

}  // namespace

bool is_gated(Epoch earlier, const Stream& later) {
  return follows_gate(ordering().stream_of(earlier)) ||
         follows_gate(ordering().stream_of(later.epoch()));
}

void add_pending_callback(Epoch callback) {
  auto& pending = per_process<PendingCallbacks>();
  const std::lock_guard hold(pending.lock);
  pending.epochs.emplace_hint(pending.oldest_on(ordering().stream_of(callback)),
                              uint64_t{callback.stream}, uint64_t{callback.tick});
}

void remove_pending_callback(Epoch callback) {
  auto& pending = per_process<PendingCallbacks>();
  const std::lock_guard hold(pending.lock);
  pending.epochs.erase({uint64_t{callback.stream}, uint64_t{callback.tick}});
}

bool is_behind_callback(Epoch work) {
  Stream& stream = ordering().stream_of(work);
  const std::lock_guard hold(stream.lock);
  return has_callback_up_to(work) || stream.follows.find([&](Epoch epoch) {
    return epoch.stream != work.stream && has_callback_up_to(epoch);
  });
}

bool is_signalled(Epoch work) {
  return any_stream([&](const Stream& stream) {
    return stream.number == work.stream ? stream.signalled_tick >= work.tick
                                        : stream.signalled.follows(work);
  });
}

bool kernel_may_have_signalled(Epoch earlier, const Stream& later) {
  const auto has_later_kernel = [&](const Stream& stream) {
    return stream.number == earlier.stream
               ? stream.kernel_tick > earlier.tick
               : stream.kernel_tick > stream.finished && stream.follows.follows(earlier);
  };
  const bool has_listener = later.kernel_tick > later.finished ||
                            any_stream([](const Stream& stream) { return stream.gate_tick != 0; });
  return has_listener && any_stream(has_later_kernel);
}

}  // namespace hipcheck
