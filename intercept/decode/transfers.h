// From the arguments of copies and fills to Transfers, for direct calls and graph nodes alike.
#pragma once
#include <optional>

#include "intercept/abi/copies.h"
#include "intercept/call/call.h"
#include "validators/submit/transfers.h"

namespace hipcheck {

constexpr Side dst_side(hip::CopyKind kind) {
  if (kind == hip::kHostToHost || kind == hip::kDeviceToHost) return Side::kHost;
  return kind == hip::kHostToDevice || kind == hip::kDeviceToDevice ||
                 kind == hip::kDeviceToDeviceNoCu
             ? Side::kDevice
             : Side::kEither;
}

constexpr Side src_side(hip::CopyKind kind) {
  if (kind == hip::kHostToHost || kind == hip::kHostToDevice) return Side::kHost;
  return kind == hip::kDeviceToHost ? Side::kDevice : dst_side(kind);
}

inline Transfer copy_1d(Address dst, Address src, uint64_t bytes, hip::CopyKind kind) {
  static constexpr EndpointNames kDst{"dst"}, kSrc{"src"};
  static constexpr ExtentNames kSize{"sizeBytes"};
  return {{&kDst, dst, dst_side(kind)}, {&kSrc, src, src_side(kind)}, &kSize, {bytes}};
}

// HIP_MEMCPY3D, in the layout of whichever runtime is loaded.
struct AnyDrvMemcpy3D;

// If the descriptor is null or contradicts itself, these report that and return nothing.
std::optional<Transfer> decode(Check& check, const hip::Memcpy2D* copy);
std::optional<Transfer> decode(Check& check, const hip::Memcpy3DParms* copy);
std::optional<Transfer> decode(Check& check, const AnyDrvMemcpy3D* copy);

// Checks, forwards and records.
inline void submit(Call& call, const Transfer& transfer, Handle stream, Blocking blocking,
                   FunctionRef<bool()> forward) {
  call.log_arguments(
      transfer.is_fill() ? CallRecord::Shape::kFill : CallRecord::Shape::kCopy,
      transfer.dst.address, transfer.src.address,
      transfer.extent.width * transfer.unit * transfer.extent.height * transfer.extent.depth);
  submit_transfer(call, transfer, call.stream(stream), blocking, forward);
  if (call.status() == hip::kErrorInvalidValue && !call.error())
    explain_refused_kind(call, transfer);
  if (call.needs_explaining()) explain_refused_transfer(call, transfer);
}

inline void submit(Call& call, const Transfer& transfer, Handle stream, Blocking blocking) {
  submit(call, transfer, stream, blocking, call.forwarder());
}

inline void explain_bad_kind(Call& call, hip::CopyKind kind) {
  call.report_if_refused(kind > hip::kDefaultKind && kind != hip::kDeviceToDeviceNoCu, "kind",
                         static_cast<int>(kind), "is no hipMemcpyKind");
}

// Call after forwarding.
void explain_bad_descriptor(Call& call, const hip::Memcpy3DParms& copy);

}  // namespace hipcheck
