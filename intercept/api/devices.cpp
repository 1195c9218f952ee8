#include "intercept/call/export.h"
#include "intercept/deep/guarded_memory.h"
#include "validators/kernels/peer_access.h"
#include "validators/memory/release.h"

namespace hipcheck {
namespace {

void initialise(Call& call, unsigned) { call.is_probe(); }

void set_device(Call& call, int device) {
  if (call.forward()) call.thread.device = device;
  // Some programs count devices this way.
  call.blame_device(device, "deviceId", Severity::kWarning);
}

// These calls have up to three integer arguments, which are passed on as they are.
void change_device(Call& call, uint64_t, uint64_t, uint64_t) {
  call.forward();
  call.thread.device.reset();
}

void wait_for_device(Call& call) {
  if (call.forward()) ordering().host_waited_for_device(call.device(), Wait::kPromised);
}

// Which streams a context has is not known, so this counts as a wait for all.
void wait_for_context(Call& call, Handle) {
  if (!call.forward()) return;
  for (int device = call.runtime.device_count(); device-- > 0;) {
    ordering().host_waited_for_device(device, Wait::kPromised);
  }
}

void enable_peer(Call& call, int peer, unsigned flags) {
  if (call.forward() || call.status() == hip::kErrorPeerAccessAlreadyEnabled) {
    per_process<PeerAccess>().set(call.device(), peer, true);
  }
  call.blame(flags != 0, "flags", flags, "must be 0");
  call.blame_device(peer, "peerDeviceId");
  // Programs try every pair, without asking which are connected.
  call.is_probe();
}

void disable_peer(Call& call, int peer) {
  if (call.forward()) per_process<PeerAccess>().set(call.device(), peer, false);
  call.blame_device(peer, "peerDeviceId");
  call.is_probe();
}

void reset_device(Call& call) {
  if (guards_allocations()) drop_guarded(call);
  if (call.forward()) drop_device(call, call.device());
}

}  // namespace

HIPCHECK_DEVICE_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
