#include "intercept/call/export.h"
#include "intercept/decode/transfers.h"

namespace hipcheck {
namespace {

struct Pattern {
  uint32_t bytes;
  ExtentNames count;
};
constexpr Pattern kBytes{1, {"sizeBytes"}}, kD8{1, {"count"}}, kD16{2, {"count"}},
    kD32{4, {"count"}};

template <const Pattern& pattern>
Transfer line(Address dst, uint64_t count) {
  static constexpr EndpointNames kDst{"dst"};
  return {{&kDst, dst, Side::kDevice}, {}, &pattern.count, {count}, pattern.bytes};
}

Transfer rectangle(Address dst, uint64_t pitch, uint64_t width, uint64_t height) {
  static constexpr EndpointNames kDst{"dst", "pitch"};
  static constexpr ExtentNames kExtent{"width", "height"};
  return {{&kDst, dst, Side::kDevice, false, {pitch}}, {}, &kExtent, {width, height}};
}

Transfer box(const hip::PitchedPtr& dst, const hip::Extent& extent) {
  static constexpr EndpointNames kDst{"pitchedDevPtr.ptr", "pitchedDevPtr.pitch",
                                      "pitchedDevPtr.ysize"};
  static constexpr ExtentNames kExtent{"extent.width", "extent.height", "extent.depth"};
  // The runtime fills rows without padding as one run of bytes, whatever ysize says.
  const uint64_t slice_rows = dst.pitch == extent.width ? 0 : dst.ysize;
  return {{&kDst, dst.ptr, Side::kDevice, false, {dst.pitch, slice_rows}},
          {},
          &kExtent,
          {extent.width, extent.height, extent.depth}};
}

template <const Pattern& pattern>
void fill(Call& call, Address dst, int, uint64_t count) {
  submit(call, line<pattern>(dst, count), 0, Blocking::kSync);
}

template <const Pattern& pattern>
void fill_async(Call& call, Address dst, int, uint64_t count, Handle stream) {
  submit(call, line<pattern>(dst, count), stream, Blocking::kAsync);
}

void fill_2d(Call& call, Address dst, uint64_t pitch, int, uint64_t width, uint64_t height) {
  submit(call, rectangle(dst, pitch, width, height), 0, Blocking::kSync);
}

void fill_2d_async(Call& call, Address dst, uint64_t pitch, int, uint64_t width, uint64_t height,
                   Handle stream) {
  submit(call, rectangle(dst, pitch, width, height), stream, Blocking::kAsync);
}

void fill_3d(Call& call, hip::PitchedPtr dst, int, hip::Extent extent) {
  submit(call, box(dst, extent), 0, Blocking::kSync);
}

void fill_3d_async(Call& call, hip::PitchedPtr dst, int, hip::Extent extent, Handle stream) {
  submit(call, box(dst, extent), stream, Blocking::kAsync);
}

}  // namespace

HIPCHECK_FILL_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
