#include "intercept/call/export.h"
#include "intercept/decode/guarded_memory.h"
#include "validators/deep/guarded_blocks.h"
#include "validators/ordering/host_wait.h"
#include "validators/registry/peer_access.h"
#include "validators/submit/releases.h"

namespace hipcheck {
namespace {

void initialise(Call& call, unsigned) { call.mark_as_probe(); }

void set_device(Call& call, int device) {
  if (call.forward()) call.thread.device = device;
  // Only a warning: some programs count devices by calling this until it fails.
  call.report_device_if_refused(device, "deviceId", Severity::kWarning);
}

// These calls have up to three integer arguments, which are passed on as they are.
void change_device(Call& call, uint64_t, uint64_t, uint64_t) {
  call.forward();
  call.thread.device.reset();
}

void wait_for_device(Call& call) {
  HostWait(call.device(), StreamSet::kAll, Wait::kPromised).complete_if(call.forward());
}

// hipcheck does not know a context's streams, so this counts as a wait for every device.
void wait_for_context(Call& call, Handle) {
  HostWait wait;
  for (int device = call.runtime.device_count(); device-- > 0;) {
    wait.add(device, StreamSet::kAll, Wait::kPromised);
  }
  wait.complete_if(call.forward());
}

void enable_peer(Call& call, int peer, unsigned flags) {
  if (call.forward() || call.status() == hip::kErrorPeerAccessAlreadyEnabled) {
    per_process<PeerAccess>().set(call.device(), peer, true);
  }
  call.report_if_refused(flags != 0, "flags", as_bits(flags), "must be 0");
  call.report_device_if_refused(peer, "peerDeviceId");
  // Programs try every pair of devices without checking which are connected.
  call.mark_as_probe();
}

void disable_peer(Call& call, int peer) {
  if (call.forward()) per_process<PeerAccess>().set(call.device(), peer, false);
  call.report_device_if_refused(peer, "peerDeviceId");
  call.mark_as_probe();
}

void reset_device(Call& call) {
  if (guards_allocations()) drop_guarded(call);
  if (call.forward()) drop_device(call, call.device());
}

}  // namespace

HIPCHECK_DEVICE_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
