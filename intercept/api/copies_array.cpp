#include "intercept/call/export.h"
#include "intercept/decode/transfers.h"
#include "validators/checks/arrays/array_region.h"

namespace hipcheck {
namespace {

constexpr EndpointNames kDst{"dst", "dpitch"}, kSrc{"src", "spitch"};
constexpr EndpointNames kDstArray{"dstArray"}, kSrcArray{"srcArray"};
constexpr ExtentNames kRectangle{"width", "height"}, kByteCount{"ByteCount"};

Endpoint in_array(const EndpointNames& names, Handle array, uint64_t x, uint64_t y = 0) {
  return {&names, array, Side::kEither, true, {}, {x, y}};
}

void copy_rectangle(Call& call, const Endpoint& dst, const Endpoint& src, Extent extent,
                    hip::CopyKind kind, Handle stream, Blocking blocking) {
  submit(call, {dst, src, &kRectangle, extent}, stream, blocking);
  explain_bad_kind(call, kind);
  for (const Endpoint* end : {&dst, &src}) {
    call.report_if_refused(!end->is_array && end->layout.pitch == 0, end->names->pitch, 0,
                           "must be positive", Rule::kPitchBelowWidth);
  }
  call.report_if_refused(extent.width == 0, "width", 0, "must be positive");
  call.report_if_refused(extent.height == 0, "height", 0, "must be positive");
}

template <Blocking blocking>
void copy_2d_to_array_on(Call& call, Handle dst, uint64_t x, uint64_t y, Address src,
                         uint64_t pitch, uint64_t width, uint64_t height, hip::CopyKind kind,
                         Handle stream) {
  copy_rectangle(call, in_array(kDst, dst, x, y), {&kSrc, src, src_side(kind), false, {pitch}},
                 {width, height}, kind, stream, blocking);
}

void copy_2d_to_array(Call& call, Handle dst, uint64_t x, uint64_t y, Address src, uint64_t pitch,
                      uint64_t width, uint64_t height, hip::CopyKind kind) {
  copy_2d_to_array_on<Blocking::kSync>(call, dst, x, y, src, pitch, width, height, kind, 0);
}

template <Blocking blocking>
void copy_2d_from_array_on(Call& call, Address dst, uint64_t pitch, Handle src, uint64_t x,
                           uint64_t y, uint64_t width, uint64_t height, hip::CopyKind kind,
                           Handle stream) {
  copy_rectangle(call, {&kDst, dst, dst_side(kind), false, {pitch}}, in_array(kSrc, src, x, y),
                 {width, height}, kind, stream, blocking);
}

void copy_2d_from_array(Call& call, Address dst, uint64_t pitch, Handle src, uint64_t x, uint64_t y,
                        uint64_t width, uint64_t height, hip::CopyKind kind) {
  copy_2d_from_array_on<Blocking::kSync>(call, dst, pitch, src, x, y, width, height, kind, 0);
}

void copy_2d_between_arrays(Call& call, Handle dst, uint64_t dst_x, uint64_t dst_y, Handle src,
                            uint64_t src_x, uint64_t src_y, uint64_t width, uint64_t height,
                            hip::CopyKind kind) {
  copy_rectangle(call, in_array(kDst, dst, dst_x, dst_y), in_array(kSrc, src, src_x, src_y),
                 {width, height}, kind, 0, Blocking::kSync);
}

// hipMemcpyToArray and hipMemcpyFromArray give a count, from which the runtime makes a rectangle.
void copy_counted(Call& call, const Endpoint& dst, const Endpoint& src, uint64_t count,
                  hip::CopyKind kind) {
  static constexpr ExtentNames kRows{"row", "rows"};
  if (const auto rows = check_counted_copy(call, dst.is_array ? dst : src, count, dst.is_array)) {
    submit(call, {dst, src, &kRows, *rows}, 0, Blocking::kSync);
  } else {
    HostWait(*call.stream(0), Wait::kPromised).complete_if(call.forward());
  }
  explain_bad_kind(call, kind);
}

void copy_to_array(Call& call, Handle dst, uint64_t x, uint64_t y, Address src, uint64_t count,
                   hip::CopyKind kind) {
  static constexpr EndpointNames kPacked{"src"};
  copy_counted(call, in_array(kDst, dst, x, y), {&kPacked, src, src_side(kind)}, count, kind);
}

void copy_from_array(Call& call, Address dst, Handle src, uint64_t x, uint64_t y, uint64_t count,
                     hip::CopyKind kind) {
  static constexpr EndpointNames kPacked{"dst"};
  copy_counted(call, {&kPacked, dst, dst_side(kind)}, in_array(kSrc, src, x, y), count, kind);
}

// The driver-style copies access only an array's first row.
void copy_row(Call& call, const Endpoint& dst, const Endpoint& src, uint64_t bytes, Handle stream,
              Blocking blocking) {
  submit(call, {dst, src, &kByteCount, {bytes}}, stream, blocking);
  call.report_if_refused(bytes == 0, kByteCount.width, 0, "must be positive");
}

template <Side side, Blocking blocking>
void copy_row_in_on(Call& call, Handle dst, uint64_t x, Address src, uint64_t bytes,
                    Handle stream) {
  static constexpr EndpointNames kLinear{side == Side::kHost ? "srcHost" : "srcDevice"};
  copy_row(call, in_array(kDstArray, dst, x), {&kLinear, src, side}, bytes, stream, blocking);
}

template <Side side>
void copy_row_in(Call& call, Handle dst, uint64_t x, Address src, uint64_t bytes) {
  copy_row_in_on<side, Blocking::kSync>(call, dst, x, src, bytes, 0);
}

template <Side side, Blocking blocking>
void copy_row_out_on(Call& call, Address dst, Handle src, uint64_t x, uint64_t bytes,
                     Handle stream) {
  static constexpr EndpointNames kLinear{side == Side::kHost ? "dstHost" : "dstDevice"};
  copy_row(call, {&kLinear, dst, side}, in_array(kSrcArray, src, x), bytes, stream, blocking);
}

template <Side side>
void copy_row_out(Call& call, Address dst, Handle src, uint64_t x, uint64_t bytes) {
  copy_row_out_on<side, Blocking::kSync>(call, dst, src, x, bytes, 0);
}

void copy_row_between_arrays(Call& call, Handle dst, uint64_t dst_x, Handle src, uint64_t src_x,
                             uint64_t bytes) {
  copy_row(call, in_array(kDstArray, dst, dst_x), in_array(kSrcArray, src, src_x), bytes, 0,
           Blocking::kSync);
}

}  // namespace

HIPCHECK_COPY_ARRAY_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
