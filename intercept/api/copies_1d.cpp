#include "intercept/call/export.h"
#include "intercept/decode/transfers.h"

namespace hipcheck {
namespace {

template <Blocking blocking>
void copy_on(Call& call, Address dst, Address src, uint64_t bytes, hip::CopyKind kind,
             Handle stream) {
  submit(call, copy_1d(dst, src, bytes, kind), stream, blocking);
  explain_bad_kind(call, kind);
}

void copy(Call& call, Address dst, Address src, uint64_t bytes, hip::CopyKind kind) {
  copy_on<Blocking::kSync>(call, dst, src, bytes, kind, 0);
}

template <hip::CopyKind kind>
void copy_typed(Call& call, Address dst, Address src, uint64_t bytes) {
  copy(call, dst, src, bytes, kind);
}

template <hip::CopyKind kind>
void copy_typed_async(Call& call, Address dst, Address src, uint64_t bytes, Handle stream) {
  copy_on<Blocking::kAsync>(call, dst, src, bytes, kind, stream);
}

void explain_bad_devices(Call& call, int dst_device, int src_device) {
  call.report_device_if_refused(dst_device, "dstDeviceId");
  call.report_device_if_refused(src_device, "srcDeviceId");
}

void copy_peer(Call& call, Address dst, int dst_device, Address src, int src_device,
               uint64_t bytes) {
  copy_on<Blocking::kPeerSync>(call, dst, src, bytes, hip::kDeviceToDevice, 0);
  explain_bad_devices(call, dst_device, src_device);
}

void copy_peer_async(Call& call, Address dst, int dst_device, Address src, int src_device,
                     uint64_t bytes, Handle stream) {
  copy_typed_async<hip::kDeviceToDevice>(call, dst, src, bytes, stream);
  explain_bad_devices(call, dst_device, src_device);
}

}  // namespace

HIPCHECK_COPY_1D_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
