#include <type_traits>

#include "base/files.h"
#include "intercept/call/export.h"
#include "intercept/decode/transfers.h"

namespace hipcheck {
namespace {

Transfer rectangle(Address dst, uint64_t dpitch, Address src, uint64_t spitch, Extent extent,
                   hip::CopyKind kind) {
  static constexpr EndpointNames kDst{"dst", "dpitch"}, kSrc{"src", "spitch"};
  static constexpr ExtentNames kExtent{"width", "height"};
  return {.dst = {&kDst, dst, dst_side(kind), false, {dpitch}},
          .src = {&kSrc, src, src_side(kind), false, {spitch}},
          .names = &kExtent,
          .extent = extent,
          .rejects_zero_pitch = true};
}

void copy_2d(Call& call, Address dst, uint64_t dpitch, Address src, uint64_t spitch, uint64_t width,
             uint64_t height, hip::CopyKind kind) {
  submit(call, rectangle(dst, dpitch, src, spitch, {width, height}, kind), 0, Blocking::kSync);
  explain_bad_kind(call, kind);
}

void copy_2d_async(Call& call, Address dst, uint64_t dpitch, Address src, uint64_t spitch,
                   uint64_t width, uint64_t height, hip::CopyKind kind, Handle stream) {
  submit(call, rectangle(dst, dpitch, src, spitch, {width, height}, kind), stream,
         Blocking::kAsync);
  explain_bad_kind(call, kind);
}

template <class Descriptor>
void submit_described(Call& call, const Descriptor* copy, Handle stream, Blocking blocking) {
  const auto transfer = decode(call, copy);
  if (!transfer) return;
  submit(call, *transfer, stream, blocking);
  if constexpr (std::is_same_v<Descriptor, hip::Memcpy3DParms>) explain_bad_descriptor(call, *copy);
}

template <class Descriptor>
void copy_described(Call& call, const Descriptor* copy) {
  submit_described(call, copy, 0, Blocking::kSync);
}

template <class Descriptor>
void copy_described_async(Call& call, const Descriptor* copy, Handle stream) {
  submit_described(call, copy, stream, Blocking::kAsync);
}

}  // namespace

HIPCHECK_COPY_2D_3D_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
