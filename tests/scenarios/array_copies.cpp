// Copies to, from and between arrays.
#include "tests/harness/arrays.h"

// HIP 5's headers declare these only for programs that use no other form.
extern "C" {
decltype(hipMemcpy2DToArray) hipMemcpy2DToArray_spt;
decltype(hipMemcpy2DFromArray) hipMemcpy2DFromArray_spt;
}

namespace {

constexpr size_t kRow = 16 * sizeof(float);
constexpr auto kUp = hipMemcpyHostToDevice, kDown = hipMemcpyDeviceToHost;

hipMemcpy3DParms upload(hipArray_t array, void* host, hipExtent extent, size_t pitch) {
  hipMemcpy3DParms copy{};
  copy.dstArray = array;
  copy.srcPtr = {host, pitch, extent.width, extent.height};
  copy.extent = extent;
  copy.kind = kUp;
  return copy;
}

}  // namespace

BUG(rows_past_end, "array-region-past-end", says("y 1 + height 8, but there are 8 rows")) {
  const auto image = RELATED("allocated", Array({16, 8, 0}));
  const PinnedBuffer<float> host(16 * 8);
  const size_t y = buggy;
  OK(FLAGGED(hipMemcpy2DToArray(image, 0, y, host, kRow, kRow, 8, kUp)));
  OK(FLAGGED(hipMemcpy2DFromArray(host, kRow, image, 0, y, kRow, 8, kDown)));
  OK(FLAGGED(hipMemcpy2DToArrayAsync(image, 0, y, host, kRow, kRow, 8, kUp, nullptr)));
  OK(FLAGGED(hipMemcpy2DFromArrayAsync(host, kRow, image, 0, y, kRow, 8, kDown, nullptr)));
  OK(FLAGGED(hipMemcpy2DToArray_spt(image, 0, y, host, kRow, kRow, 8, kUp)));
  OK(FLAGGED(hipMemcpy2DFromArray_spt(host, kRow, image, 0, y, kRow, 8, kDown)));
#if HIP_VERSION >= 50700000
  OK(FLAGGED(hipMemcpy2DToArrayAsync_spt(image, 0, y, host, kRow, kRow, 8, kUp, nullptr)));
  OK(FLAGGED(hipMemcpy2DFromArrayAsync_spt(host, kRow, image, 0, y, kRow, 8, kDown, nullptr)));
  OK(FLAGGED(hipMemcpyFromArray_spt(host, image, 0, y, kRow * 8, kDown)));
#endif
#if HIP_VERSION_MAJOR >= 6
  const Array other({16, 8, 0});
  OK(FLAGGED(hipMemcpy2DArrayToArray(other, 0, 0, image, 0, y, kRow, 8, hipMemcpyDefault)));
#endif
  OK(hipDeviceSynchronize());
}

BUG(row_past_end, "array-region-past-end", says("x 4 + ByteCount 64")) {
  const Array line({16, 0, 0});
  const PinnedBuffer<float> host(16);
  const size_t x = buggy ? 4 : 0;
  OK(FLAGGED(hipMemcpyHtoA(line, x, host, kRow)));
  OK(FLAGGED(hipMemcpyAtoH(host, line, x, kRow)));
#if HIP_VERSION_MAJOR >= 6
  const Array other({16, 0, 0});
  const DeviceBuffer<float> device(16);
  OK(FLAGGED(hipMemcpyDtoA(line, x, device, kRow)));
  OK(FLAGGED(hipMemcpyAtoD(device, line, x, kRow)));
  OK(FLAGGED(hipMemcpyAtoA(other, 0, line, x, kRow)));
  OK(FLAGGED(hipMemcpyHtoAAsync(line, x, host, kRow, nullptr)));
  OK(FLAGGED(hipMemcpyAtoHAsync(host, line, x, kRow, nullptr)));
  OK(hipDeviceSynchronize());
#endif
}

BUG(offset_wraps, "array-region-past-end", may_crash()) {
  const Array image({16, 8, 0});
  const HostBuffer<float> host(16 * 8);
  OK(FLAGGED(hipMemcpy2DToArray(image, 0, buggy ? SIZE_MAX : 1, host, kRow, kRow, 2, kUp)));
}

BUG(width_in_bytes_for_3d, "array-region-past-end", says("counts elements, not bytes"),
    also("pitch-below-width")) {
  const Array volume({16, 4, 4});
  const HostBuffer<float> host(16 * 4 * 4);
  const auto copy = upload(volume, host, {buggy ? kRow : 16, 4, 4}, kRow);
  OK(FLAGGED(hipMemcpy3D(&copy)));
}

BUG(layer_past_end, "array-region-past-end", says("there are 3 slices")) {
  const Array layers({16, 4, 3}, kFloat, hipArrayLayered);
  const HostBuffer<float> host(16 * 4);
  auto copy = upload(layers, host, {16, 4, 1}, kRow);
  copy.dstPos.z = buggy ? 3 : 2;
  OK(FLAGGED(hipMemcpy3D(&copy)));
}

CORRECT(layers_of_a_line, min_hip(6)) {
  const Array layers({16, 0, 3}, kFloat, hipArrayLayered);
  const HostBuffer<float> host(16 * 3);
  const auto copy = upload(layers, host, {16, 1, 3}, kRow);
  OK(hipMemcpy3D(&copy));
}

BUG(width_in_elements_for_2d, "partial-element", says("width 10")) {
  const Array image({10, 4, 0}, kFloat4);
  const HostBuffer<char> host(160 * 4);
  OK(FLAGGED(hipMemcpy2DToArray(image, 0, 0, host, 160, buggy ? 10 : 160, 4, kUp)));
}

BUG(offset_inside_an_element, "partial-element", says("x 2")) {
  const Array line({16, 0, 0});
  const HostBuffer<float> host(4);
  OK(FLAGGED(hipMemcpyHtoA(line, buggy ? 2 : 8, host, 16)));
}

BUG(elements_differ, "element-size-mismatch", may_crash()) {
  const Array from({4, 4, 4}), to({4, 4, 4}, buggy ? kFloat4 : kFloat);
  hipMemcpy3DParms copy{};
  copy.srcArray = from;
  copy.dstArray = to;
  copy.extent = {4, 4, 4};
  copy.kind = hipMemcpyDeviceToDevice;
  OK(FLAGGED(hipMemcpy3D(&copy)));
}

BUG(half_an_array, "partial-array-copy", says("moves 4 rows of 32 bytes")) {
  const Array image({16, 8, 0});
  const HostBuffer<float> written(16 * 8), read(16 * 8);
  const size_t count = kRow * (buggy ? 4 : 8);
  written[15] = 1;
  OK(hipMemcpy2DToArray(image, 0, 0, read, kRow, kRow, 8, kUp));
  OK(FLAGGED(hipMemcpyToArray(image, 0, 0, written, count, kUp)));
  OK(FLAGGED(hipMemcpyFromArray(read, image, 0, 0, count, kDown)));
  OK(hipMemcpy2DFromArray(read, kRow, image, 0, 0, kRow, 8, kDown));
  ENSURE(read[15] == (buggy ? 0 : 1));  // the runtime really does lose the end of the first row
}

BUG(count_past_end, "array-region-past-end", says("count 576")) {
  const Array image({16, 8, 0});
  const HostBuffer<float> host(16 * 9);
  OK(FLAGGED(hipMemcpyToArray(image, 0, 0, host, kRow * (buggy ? 9 : 8), kUp)));
}

BUG(host_too_short, "host-buffer-overrun", may_crash()) {
  const Array image({16, 8, 0});
  const HostBuffer<float> host(buggy ? 16 * 7 : 16 * 8);
  OK(FLAGGED(hipMemcpyToArray(image, 0, 0, host, kRow * 8, kUp)));
}

BUG(pitch_in_elements, "pitch-below-width", may_crash()) {
  const Array image({16, 8, 0});
  const HostBuffer<float> host(16 * 8);
  OK(FLAGGED(hipMemcpy2DFromArray(host, buggy ? 16 : kRow, image, 0, 0, kRow, 8, kDown)));
}

BUG(copy_after_free, "stale-handle", may_crash()) {
  Array image({16, 8, 0});
  const HostBuffer<float> host(16 * 8);
  const hipArray_t handle = image;
  if (buggy) RELATED("freed", hipFreeArray(image.release()));
  OK(FLAGGED(hipMemcpy2DToArray(handle, 0, 0, host, kRow, kRow, 8, kUp)));
}

BUG(garbage_array, "unknown-handle", may_crash()) {
  const Array image({16, 0, 0});
  const HostBuffer<float> host(16);
  OK(FLAGGED(hipMemcpyHtoA(buggy ? reinterpret_cast<hipArray_t>(0xdead) : image, 0, host, kRow)));
}

BUG(rows_written_on_two_streams, "unordered-access") {
  const Array image({16, 8, 0});
  const PinnedBuffer<float> host(16 * 4);
  const Stream first, second;
  OK(hipMemcpy2DToArrayAsync(image, 0, 0, host, kRow, kRow, 4, kUp, first));
  OK(FLAGGED(hipMemcpy2DToArrayAsync(image, 0, buggy ? 3 : 4, host, kRow, kRow, 4, kUp, second)));
  OK(hipDeviceSynchronize());
}
