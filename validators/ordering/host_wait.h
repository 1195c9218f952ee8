#pragma once
#include <vector>

#include "validators/ordering/ordering.h"

namespace hipcheck {

// The work that a blocking call waits for. It is collected before the call is forwarded, because
// a wait does not cover what other threads enqueue while it lasts.
class HostWait {
 public:
  HostWait() = default;
  HostWait(Stream& stream, Wait wait) { add(stream, wait); }
  HostWait(int device, StreamSet set, Wait wait) { add(device, set, wait); }

  void add(Stream& stream, Wait wait) {
    if (wait == Wait::kNone) return;
    const std::lock_guard hold(stream.lock);
    add_locked(stream, wait);
  }
  void add(int device, StreamSet set, Wait wait) {
    if (wait != Wait::kNone && !ordering().is_idle(device)) add_busy_streams(device, set, wait);
  }

  // Marks the work as waited for if the call succeeded, which it returns.
  bool complete_if(bool succeeded) const {
    if (succeeded && first_.stream) complete();
    return succeeded;
  }

 private:
  struct Awaited {
    Stream* stream = nullptr;
    Epoch latest;
    VectorClock follows;
    Wait wait = Wait::kNone;
    bool is_behind_gate = false;

    void complete() const;
  };

  void add_locked(Stream& stream, Wait wait);
  void add_busy_streams(int device, StreamSet set, Wait wait);
  void complete() const;

  Awaited first_;  // most waits are for one stream, and need no allocation
  std::vector<Awaited> others_;
};

}  // namespace hipcheck
