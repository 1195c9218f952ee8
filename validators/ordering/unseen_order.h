// Ways in which work may be ordered that vector clocks do not show. They only lower a severity.
#pragma once
#include "validators/ordering/ordering.h"

namespace hipcheck {

enum class HiddenSync : uint8_t {
  kGate,    // waits for a value, a semaphore or another process
  kSignal,  // can be noticed by the host or another process
};

// Describes the stream's latest work.
inline void mark_as(Stream& stream, HiddenSync role) {
  role == HiddenSync::kGate ? stream.mark_as_gate() : stream.mark_as_signal();
}

// Whether a gate that nothing seen has opened may be holding back either side.
bool is_gated(Epoch earlier, const Stream& later);

// A host callback holds its stream back until it returns, and may wait for anything meanwhile.
void add_pending_callback(Epoch callback);
void remove_pending_callback(Epoch callback);
bool is_behind_callback(Epoch work);

// Whether the host or another process could have learnt by polling that this work is done.
bool is_signalled(Epoch work);

// Whether a kernel after `earlier` could have set a flag that holds `later` back.
bool kernel_may_have_signalled(Epoch earlier, const Stream& later);

}  // namespace hipcheck
