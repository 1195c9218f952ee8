// Two- and three-dimensional copies and fills of linear memory.
#include "tests/harness/scenario.h"

namespace {

constexpr size_t kPitch = 256;
constexpr size_t kWidth = 200;
constexpr size_t kRows = 8;
constexpr size_t kSlices = 4;
constexpr size_t kImageBytes = kPitch * kRows;
constexpr size_t kVolumeBytes = kImageBytes * kSlices;
constexpr auto kUp = hipMemcpyHostToDevice;
constexpr auto kAcross = hipMemcpyDeviceToDevice;

hipPitchedPtr volume(void* memory) { return make_hipPitchedPtr(memory, kPitch, kWidth, kRows); }

hipMemcpy3DParms runtime_3d(void* to, void* from, hipMemcpyKind kind = kUp) {
  hipMemcpy3DParms copy{};
  copy.dstPtr = volume(to);
  copy.srcPtr = volume(from);
  copy.extent = make_hipExtent(kWidth, kRows, kSlices);
  copy.kind = kind;
  return copy;
}

template <class Descriptor = hip_Memcpy2D>
Descriptor driver_2d(void* device, void* host) {
  Descriptor copy{};
  copy.dstMemoryType = hipMemoryTypeDevice;
  copy.dstDevice = device;
  copy.srcMemoryType = hipMemoryTypeHost;
  copy.srcHost = host;
  copy.dstPitch = copy.srcPitch = kPitch;
  copy.WidthInBytes = kWidth;
  copy.Height = kRows;
  return copy;
}

HIP_MEMCPY3D driver_3d(void* device, void* host) {
  auto copy = driver_2d<HIP_MEMCPY3D>(device, host);
  copy.dstHeight = copy.srcHeight = kRows;
  copy.Depth = kSlices;
  return copy;
}

// The last row needs no padding, so a correct run has not a byte to spare.
size_t exact_size(size_t padded, bool buggy) {
  return padded - (kPitch - kWidth) - (buggy ? 1 : 0);
}

}  // namespace

BUG(too_many_rows, "copy-past-end", both_layouts(), says("dpitch"), says("pitched")) {
  void* image = nullptr;
  size_t pitch = 0;
  RELATED("allocated", hipMallocPitch(&image, &pitch, kWidth, kRows));
  const HostBuffer host(kWidth * (kRows + 1));
  FLAGGED(hipMemcpy2D(image, pitch, host, kWidth, kWidth, buggy ? kRows + 1 : kRows, kUp));
  OK(hipFree(image));
}

BUG(every_2d_copy, "copy-past-end", says("1 byte past the end")) {
  const DeviceBuffer device(exact_size(kImageBytes, buggy));
  const PinnedBuffer host(kImageBytes);
  const Stream stream(hipStreamDefault);
  const hip_Memcpy2D copy = driver_2d(device, host);
  FLAGGED(hipMemcpy2D(device, kPitch, host, kPitch, kWidth, kRows, kUp));
  FLAGGED(hipMemcpy2D_spt(host, kPitch, device, kPitch, kWidth, kRows, hipMemcpyDeviceToHost));
  FLAGGED(hipMemcpyParam2D(&copy));
  FLAGGED(hipDrvMemcpy2DUnaligned(&copy));
  FLAGGED(hipMemcpy2DAsync(device, kPitch, host, kPitch, kWidth, kRows, kUp, stream));
  FLAGGED(hipMemcpyParam2DAsync(&copy, stream));
#if HIP_VERSION >= 50700000
  FLAGGED(hipMemcpy2DAsync_spt(device, kPitch, host, kPitch, kWidth, kRows, kUp, stream));
#endif
  OK(hipStreamSynchronize(stream));
}

BUG(every_3d_copy, "copy-past-end", says("1 byte past the end")) {
  const DeviceBuffer device(exact_size(kVolumeBytes, buggy));
  const PinnedBuffer host(kVolumeBytes);
  const Stream stream(hipStreamDefault);
  const hipMemcpy3DParms copy = runtime_3d(device, host);
  const HIP_MEMCPY3D driver_copy = driver_3d(device, host);
  FLAGGED(hipMemcpy3D(&copy));
  FLAGGED(hipMemcpy3D_spt(&copy));
  FLAGGED(hipDrvMemcpy3D(&driver_copy));
  FLAGGED(hipMemcpy3DAsync(&copy, stream));
  FLAGGED(hipDrvMemcpy3DAsync(&driver_copy, stream));
#if HIP_VERSION >= 50700000
  FLAGGED(hipMemcpy3DAsync_spt(&copy, stream));
#endif
  OK(hipStreamSynchronize(stream));
}

BUG(every_2d_fill, "fill-past-end", options("on_error=refuse")) {
  const DeviceBuffer device(exact_size(kImageBytes, buggy));
  const Stream stream(hipStreamDefault);
  FLAGGED(hipMemset2D(device, kPitch, 1, kWidth, kRows));
  FLAGGED(hipMemset2D_spt(device, kPitch, 1, kWidth, kRows));
  OK(hipDeviceSynchronize());
  FLAGGED(hipMemset2DAsync(device, kPitch, 1, kWidth, kRows, stream));
#if HIP_VERSION >= 50700000
  FLAGGED(hipMemset2DAsync_spt(device, kPitch, 1, kWidth, kRows, stream));
#endif
  OK(hipStreamSynchronize(stream));
}

#if HIP_VERSION_MAJOR >= 7
BUG(every_typed_2d_fill, "fill-past-end", options("on_error=refuse"), says("1 byte past the end")) {
  const DeviceBuffer device(exact_size(kImageBytes, buggy));
  OK(FLAGGED(hipMemsetD2D8(device, kPitch, 1, kWidth, kRows)));
  OK(FLAGGED(hipMemsetD2D16(device, kPitch, 1, kWidth, kRows)));
  OK(FLAGGED(hipMemsetD2D32(device, kPitch, 1, kWidth, kRows)));
  OK(FLAGGED(hipMemsetD2D8Async(device, kPitch, 1, kWidth, kRows, nullptr)));
  OK(FLAGGED(hipMemsetD2D16Async(device, kPitch, 1, kWidth, kRows, nullptr)));
  OK(FLAGGED(hipMemsetD2D32Async(device, kPitch, 1, kWidth, kRows, nullptr)));
  OK(hipDeviceSynchronize());
}

// Unlike CUDA's, the width is in bytes.
CORRECT(typed_2d_fill_counts_bytes) {
  const DeviceBuffer device(kImageBytes);
  const HostBuffer host(kImageBytes);
  OK(hipMemsetD2D32(device, kPitch, ~0U, 64, 2));
  OK(hipMemcpy(host, device, kImageBytes, hipMemcpyDeviceToHost));
  ENSURE(host[kPitch + 63] != 0 && host[kPitch + 64] == 0);
}

BUG(every_3d_peer_copy, "copy-past-end", says("1 byte past the end")) {
  const DeviceBuffer to(exact_size(kVolumeBytes, buggy)), from(kVolumeBytes);
  hipMemcpy3DPeerParms copy{};
  copy.dstPtr = volume(to);
  copy.srcPtr = volume(from);
  copy.extent = make_hipExtent(kWidth, kRows, kSlices);
  OK(FLAGGED(hipMemcpy3DPeer(&copy)));
  OK(FLAGGED(hipMemcpy3DPeerAsync(&copy, nullptr)));
  OK(hipDeviceSynchronize());
}
#endif

BUG(every_3d_fill, "fill-past-end", options("on_error=refuse")) {
  const DeviceBuffer device(exact_size(kVolumeBytes, buggy));
  const Stream stream(hipStreamDefault);
  const hipExtent extent = make_hipExtent(kWidth, kRows, kSlices);
  FLAGGED(hipMemset3D(volume(device), 1, extent));
  FLAGGED(hipMemset3D_spt(volume(device), 1, extent));
  OK(hipDeviceSynchronize());
  FLAGGED(hipMemset3DAsync(volume(device), 1, extent, stream));
#if HIP_VERSION >= 50700000
  FLAGGED(hipMemset3DAsync_spt(volume(device), 1, extent, stream));
#endif
  OK(hipStreamSynchronize(stream));
}

// Refused, since the copy would fault the GPU on HIP 5 only.
BUG(origin_pushes_region_out, "copy-past-end", options("on_error=refuse")) {
  hipPitchedPtr device{};
  RELATED("allocated", hipMalloc3D(&device, make_hipExtent(kWidth, kRows, kSlices)));
  const HostBuffer host(kVolumeBytes);
  hipMemcpy3DParms copy = runtime_3d(nullptr, host);
  copy.dstPtr = device;
  copy.extent.depth = 2;
  copy.dstPos.z = buggy ? kSlices - 1 : kSlices - 2;
  FLAGGED(hipMemcpy3D(&copy));
  OK(hipFree(device.ptr));
}

BUG(pitch_in_elements, "pitch-below-width") {
  const DeviceBuffer device(kVolumeBytes);
  const PinnedBuffer host(kVolumeBytes);
  const size_t pitch = buggy ? kPitch / sizeof(float) : kPitch;
  hipMemcpy3DParms copy = runtime_3d(device, host);
  copy.srcPtr.pitch = pitch;
  hip_Memcpy2D driver_copy = driver_2d(device, host);
  driver_copy.dstPitch = pitch;
  FLAGGED(hipMemcpy2D(device, pitch, host, kPitch, kWidth, kRows, kUp));
  FLAGGED(hipMemcpy2D(device, kPitch, host, pitch, kWidth, kRows, kUp));
  FLAGGED(hipMemcpy3D(&copy));
  FLAGGED(hipMemcpyParam2D(&driver_copy));
  FLAGGED(hipMemset2D(device, pitch, 0, kWidth, kRows));
}

BUG(row_wraps_into_the_next, "row-exceeds-pitch") {
  const DeviceBuffer device(kVolumeBytes);
  const PinnedBuffer host(kVolumeBytes);
  hip_Memcpy2D copy = driver_2d(device, host);
  copy.dstXInBytes = kPitch - kWidth + (buggy ? 4 : 0);
  FLAGGED(hipMemcpyParam2D(&copy));
}

BUG(slices_too_short, "slice-below-height") {
  const DeviceBuffer device(kVolumeBytes);
  const PinnedBuffer host(kVolumeBytes);
  const unsigned rows = buggy ? kRows - 1 : kRows;
  hipMemcpy3DParms copy = runtime_3d(device, host);
  copy.dstPtr.ysize = rows;
  HIP_MEMCPY3D driver_copy = driver_3d(device, host);
  driver_copy.srcHeight = rows;
  FLAGGED(hipMemcpy3D(&copy));
  FLAGGED(hipDrvMemcpy3D(&driver_copy));
}

BUG(span_wraps, "size-overflow", options("on_error=refuse")) {
  const DeviceBuffer device(kVolumeBytes);
  const PinnedBuffer host(kVolumeBytes);
  const size_t rows = buggy ? (size_t{1} << 56) + 1 : kRows;
  FLAGGED(hipMemcpy2D(device, kPitch, host, kPitch, kWidth, rows, kUp));
  FLAGGED(hipMemset2D(device, kPitch, 0, kWidth, rows));
}

BUG(no_descriptor, "null-argument", options("on_error=refuse")) {
  const DeviceBuffer device(kVolumeBytes);
  const PinnedBuffer host(kVolumeBytes);
  const hipMemcpy3DParms copy = runtime_3d(device, host);
  const hip_Memcpy2D flat = driver_2d(device, host);
  const HIP_MEMCPY3D deep = driver_3d(device, host);
  FLAGGED(hipMemcpy3D(buggy ? nullptr : &copy));
  FLAGGED(hipMemcpyParam2D(buggy ? nullptr : &flat));
  FLAGGED(hipDrvMemcpy3D(buggy ? nullptr : &deep));
}

BUG(both_array_and_pointer, "contradictory-descriptor") {
  const DeviceBuffer device(kVolumeBytes);
  const PinnedBuffer host(kVolumeBytes);
  const hipChannelFormatDesc bytes{8, 0, 0, 0, hipChannelFormatKindUnsigned};
  hipArray_t array = nullptr;
  OK(hipMalloc3DArray(&array, &bytes, make_hipExtent(kWidth, kRows, kSlices), 0));
  hipMemcpy3DParms copy = runtime_3d(device, host);
  if (buggy) copy.dstArray = array;
  FLAGGED(hipMemcpy3D(&copy));
  OK(hipFreeArray(array));
}

// Unlike a 1D copy, a 2D copy believes its kind, and takes the host pointer for a device's.
BUG(kind_claims_device_memory, "wrong-copy-kind", severity("error"), may_crash()) {
  const DeviceBuffer device(kImageBytes);
  const HostBuffer host(kImageBytes);
  FLAGGED(hipMemcpy2D(device, kPitch, host, kPitch, kWidth, kRows, buggy ? kAcross : kUp));
}

// The spans of the two halves interleave, but only the buggy run shares a byte.
BUG(left_half_to_right_half, "copy-overlap") {
  const DeviceBuffer image(kImageBytes);
  char* right = image + (buggy ? kPitch / 2 - 4 : kPitch / 2);
  FLAGGED(hipMemcpy2D(right, kPitch, image, kPitch, kPitch / 2, kRows, kAcross));
}

BUG(top_rows_to_bottom_rows_of_each_slice, "copy-overlap") {
  const DeviceBuffer device(kVolumeBytes);
  hipMemcpy3DParms copy = runtime_3d(device, device, kAcross);
  copy.extent.height = kRows / 2;
  copy.dstPos.y = buggy ? kRows / 2 - 1 : kRows / 2;
  FLAGGED(hipMemcpy3D(&copy));
}

CORRECT(every_other_row) {
  void* image = nullptr;
  size_t pitch = 0;
  OK(hipMallocPitch(&image, &pitch, kWidth, kRows));
  OK(hipMemset2D(static_cast<char*>(image) + pitch, 2 * pitch, 0, kWidth, kRows / 2));
  OK(hipMemset(image, 0, pitch * kRows));  // the padding belongs to the allocation
  OK(hipFree(image));
}

CORRECT(pitch_zero_means_packed) {
  const DeviceBuffer device(kWidth * kRows * kSlices);
  const HostBuffer host(kWidth * kRows * kSlices);
  HIP_MEMCPY3D copy = driver_3d(device, host);
  copy.dstPitch = copy.srcPitch = copy.dstHeight = copy.srcHeight = 0;
  OK(hipDrvMemcpy3D(&copy));
}

CORRECT(unselected_fields_hold_garbage) {
  const DeviceBuffer device(kImageBytes);
  const HostBuffer host(kImageBytes);
  hip_Memcpy2D copy = driver_2d(device, host);
  copy.dstHost = copy.srcDevice = reinterpret_cast<void*>(0xcdcdcdcd);
  copy.dstArray = copy.srcArray = reinterpret_cast<hipArray_t>(0xcdcdcdcd);
  OK(hipMemcpyParam2D(&copy));
}

CORRECT(empty_regions) {
  const DeviceBuffer device(64);
  const HostBuffer host(64);
  OK(hipMemcpy2D(device, kPitch, host, kPitch, 0, kRows, kUp));
  OK(hipMemcpy2D(device, kPitch, host, kPitch, kWidth, 0, kUp));
  OK(hipMemset2D(device, kPitch, 0, kWidth, 0));
  hipMemcpy3DParms copy = runtime_3d(device, host);
  copy.extent.depth = 0;
  OK(hipMemcpy3D(&copy));
}

CORRECT(one_slice_needs_no_slice_height) {
  const DeviceBuffer device(kImageBytes);
  const HostBuffer host(exact_size(kImageBytes, false));
  HIP_MEMCPY3D copy = driver_3d(device, host);
  copy.Depth = 1;
  copy.dstHeight = copy.srcHeight = 0;
  OK(hipDrvMemcpy3D(&copy));
  OK(hipMemset3D(make_hipPitchedPtr(device, kPitch, kWidth, kRows), 0,
                 make_hipExtent(kWidth, kRows, 1)));
}

CORRECT(one_column) {
  const DeviceBuffer<float> matrix(kRows * kRows);
  const HostBuffer<float> column(kRows);
  constexpr size_t kCell = sizeof(float);
  OK(hipMemcpy2D(matrix + kRows - 1, kRows * kCell, column, kCell, kCell, kRows, kUp));
  OK(hipMemcpy2D(matrix, kRows * kCell, matrix + 1, kRows * kCell, kCell, kRows, kAcross));
}

BUG(unified_pointers, "copy-past-end") {
  const DeviceBuffer device(exact_size(kImageBytes, buggy));
  const PinnedBuffer host(kImageBytes);
  hip_Memcpy2D copy = driver_2d(device, nullptr);
  copy.dstMemoryType = copy.srcMemoryType = hipMemoryTypeUnified;
  copy.srcDevice = host;
  FLAGGED(hipMemcpyParam2D(&copy));
}

BUG(packed_host_rows_with_the_device_pitch, "host-buffer-overrun") {
  const DeviceBuffer device(kImageBytes);
  const HostBuffer host(kWidth * kRows);
  FLAGGED(hipMemcpy2D(device, kPitch, host, buggy ? kPitch : kWidth, kWidth, kRows, kUp));
}

BUG(image_onto_itself, "copy-onto-itself") {
  const DeviceBuffer image(kImageBytes);
  const DeviceBuffer other(kImageBytes);
  FLAGGED(hipMemcpy2D(buggy ? image : other, kPitch, image, kPitch, kWidth, kRows, kAcross));
}

CORRECT(slice_height_means_nothing_without_a_pitch) {
  const DeviceBuffer device(kVolumeBytes);
  const HostBuffer host(kWidth * kRows * kSlices);
  HIP_MEMCPY3D copy = driver_3d(device, host);
  copy.srcPitch = 0;
  for (const size_t rows : {kRows / 2, kRows * 2}) {
    copy.srcHeight = rows;
    OK(hipDrvMemcpy3D(&copy));
  }
}
