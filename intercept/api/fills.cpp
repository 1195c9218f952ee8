#include "intercept/call/export.h"
#include "intercept/decode/transfers.h"
#include "validators/graphs/capture.h"

namespace hipcheck {
namespace {

struct Pattern {
  uint32_t bytes;
  ExtentNames count;
  Api async;
};
constexpr Pattern kBytes{1, {"sizeBytes"}, Api::hipMemsetAsync};
constexpr Pattern kD8{1, {"count"}, Api::hipMemsetD8Async};
constexpr Pattern kD16{2, {"count"}, Api::hipMemsetD16Async};
constexpr Pattern kD32{4, {"count"}, Api::hipMemsetD32Async};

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
  // If rows have no padding, the runtime fills one contiguous range and ignores ysize.
  const uint64_t slice_rows = dst.pitch == extent.width ? 0 : dst.ysize;
  return {{&kDst, dst.ptr, Side::kDevice, false, {dst.pitch, slice_rows}},
          {},
          &kExtent,
          {extent.width, extent.height, extent.depth}};
}

// The runtime sees a guarded block as an offset into a larger one, and makes a fill at an offset
// wait. If the unguarded fill would not have waited, this calls `async` with `args` and a stream.
template <class... Args>
void submit_sync(Call& call, const Transfer& fill, Api async, Args... args) {
  submit(call, fill, 0, Blocking::kSync, [&] {
    const Block block = registry().find(fill.dst.address);
    const bool must_not_wait = block && block->has(kGuarded) && !any_capture_in_progress() &&
                               fill_returns_early(call, block, fill.dst.address);
    return must_not_wait
               ? call.forward_to(async, args..., call.is_per_thread() ? hip::kStreamPerThread : 0)
               : call.forward();
  });
}

template <const Pattern& pattern>
void fill(Call& call, Address dst, int value, uint64_t count) {
  submit_sync(call, line<pattern>(dst, count), pattern.async, dst, value, count);
}

template <const Pattern& pattern>
void fill_async(Call& call, Address dst, int, uint64_t count, Handle stream) {
  submit(call, line<pattern>(dst, count), stream, Blocking::kAsync);
}

template <Api async>
void fill_2d(Call& call, Address dst, uint64_t pitch, int value, uint64_t width, uint64_t height) {
  submit_sync(call, rectangle(dst, pitch, width, height), async, dst, pitch, value, width, height);
}

void fill_2d_async(Call& call, Address dst, uint64_t pitch, int, uint64_t width, uint64_t height,
                   Handle stream) {
  submit(call, rectangle(dst, pitch, width, height), stream, Blocking::kAsync);
}

void fill_3d(Call& call, hip::PitchedPtr dst, int value, hip::Extent extent) {
  submit_sync(call, box(dst, extent), Api::hipMemset3DAsync, dst, value, extent);
}

void fill_3d_async(Call& call, hip::PitchedPtr dst, int, hip::Extent extent, Handle stream) {
  submit(call, box(dst, extent), stream, Blocking::kAsync);
}

}  // namespace

HIPCHECK_FILL_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
