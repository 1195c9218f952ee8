// Creating, describing and releasing arrays.
#include "tests/harness/arrays.h"

namespace {

hipArray_t array;  // the result of the call under test

void release(hipError_t created) {
  OK(created);
  if (created == hipSuccess) OK(hipFreeArray(array));
}

}  // namespace

BUG(three_channels, "channel-count", says("3 channels")) {
  const hipChannelFormatDesc format{8, 8, 8, buggy ? 0 : 8, hipChannelFormatKindUnsigned};
  release(FLAGGED(hipMallocArray(&array, &format, 16, 16, 0)));
}

BUG(driver_channels, "channel-count") {
  const HIP_ARRAY_DESCRIPTOR shape{16, 16, HIP_AD_FORMAT_HALF, buggy ? 0U : 2U};
  release(FLAGGED(hipArrayCreate(&array, &shape)));
}

BUG(unequal_channels, "channel-format", says("32, 16, 0 and 0")) {
  const hipChannelFormatDesc format{32, buggy ? 16 : 32, 0, 0, hipChannelFormatKindSigned};
  release(FLAGGED(hipMallocArray(&array, &format, 16, 16, 0)));
}

BUG(gap_in_channels, "channel-format") {
  const hipChannelFormatDesc format{8, buggy ? 0 : 8, buggy ? 8 : 0, 0, hipChannelFormatKindSigned};
  release(FLAGGED(hipMallocArray(&array, &format, 16, 16, 0)));
}

BUG(doubles, "channel-format", says("width 64")) {
  const hipChannelFormatDesc format{buggy ? 64 : 32, 0, 0, 0, hipChannelFormatKindFloat};
  release(FLAGGED(hipMallocArray(&array, &format, 16, 16, 0)));
}

BUG(driver_format, "channel-format") {
  HIP_ARRAY3D_DESCRIPTOR shape{8, 8, 8, HIP_AD_FORMAT_FLOAT, 1, 0};
  if (buggy) shape.Format = {};
  release(FLAGGED(hipArray3DCreate(&array, &shape)));
}

BUG(no_width, "array-shape", says("width is 0")) {
  release(FLAGGED(hipMallocArray(&array, &kFloat, buggy ? 0 : 1, 16, 0)));
}

BUG(depth_without_height, "array-shape", says("no height")) {
  release(FLAGGED(hipMalloc3DArray(&array, &kFloat, {8, 0, 8}, buggy ? 0 : hipArrayLayered)));
}

BUG(beyond_the_limit, "array-shape", says("device's limit")) {
  release(FLAGGED(hipMalloc3DArray(&array, &kFloat, {8, 8, buggy ? SIZE_MAX : 8}, 0)));
}

BUG(cubemap, "array-shape", says("cubemap"), min_hip(6)) {
  release(FLAGGED(hipMalloc3DArray(&array, &kFloat, {8, 8, 6}, buggy ? hipArrayCubemap : 0)));
}

BUG(null_format, "null-argument", may_crash()) {
  release(FLAGGED(hipMallocArray(&array, buggy ? nullptr : &kFloat, 8, 8, 0)));
}

BUG(freed_twice, "freed-twice", may_crash()) {
  RELATED("allocated", hipMallocArray(&array, &kFloat, 8, 8, 0));
  if (buggy) RELATED("freed", hipFreeArray(array));
  OK(FLAGGED(hipArrayDestroy(array)));
}

BUG(given_to_hip_free, "free-not-owned", says("hipFreeArray")) {
  const Array image({8, 8, 0});
  if (buggy) FLAGGED(hipFree(image));
}

BUG(memory_given_to_free_array, "unknown-handle", may_crash()) {
  const DeviceBuffer<char> memory(256);
  if (buggy) FLAGGED(hipFreeArray(reinterpret_cast<hipArray_t>(memory.get())));
}

BUG(described_after_free, "stale-handle", may_crash()) {
  Array image({8, 8, 0});
  const hipArray_t handle = image;
  if (buggy) RELATED("freed", hipFreeArray(image.release()));
  hipChannelFormatDesc format;
  OK(FLAGGED(hipGetChannelDesc(&format, handle)));
#if HIP_VERSION >= 50700000
  HIP_ARRAY_DESCRIPTOR flat;
  HIP_ARRAY3D_DESCRIPTOR deep;
  OK(FLAGGED(hipArrayGetDescriptor(&flat, handle)));
  OK(FLAGGED(hipArray3DGetDescriptor(&deep, handle)));
  OK(FLAGGED(hipArrayGetInfo(&format, nullptr, nullptr, handle)));
#endif
}

BUG(leaked, "memory-leak", says("2,048-byte array")) {
  OK(FLAGGED(hipMalloc3DArray(&array, &kFloat, {8, 8, 8}, 0)));
  if (!buggy) OK(hipFreeArray(array));
  array = nullptr;
}

BUG(free_as_the_only_wait, "incidental-wait") {
  const DeviceBuffer<char> memory(256);
  Array image({8, 8, 0});
  const Stream first(hipStreamDefault), second;  // HIP 5.2 waits only for blocking streams
  OK(hipMemsetAsync(memory, 1, 256, first));
  OK(hipFreeArray(image.release()));
  if (!buggy) OK(hipStreamSynchronize(first));
  OK(FLAGGED(hipMemsetAsync(memory, 2, 256, second)));
  OK(hipDeviceSynchronize());
}

// These runtimes have no mipmaps, but look at the arguments first. See also tests/stand_in.
BUG(mipmap_channels, "channel-count") {
  hipMipmappedArray_t mipmap = nullptr;
  const hipChannelFormatDesc format{8, 8, buggy ? 8 : 0, 0, hipChannelFormatKindUnsigned};
  HIP_ARRAY3D_DESCRIPTOR shape{8, 8, 0, HIP_AD_FORMAT_FLOAT, buggy ? 3U : 4U, 0};
  if (FLAGGED(hipMallocMipmappedArray(&mipmap, &format, {8, 8, 0}, 2, 0)) == hipSuccess) {
    OK(hipFreeMipmappedArray(mipmap));
  }
  if (!buggy && HIP_VERSION_MAJOR < 6) return;  // which calls every descriptor invalid
  if (FLAGGED(hipMipmappedArrayCreate(&mipmap, &shape, 2)) == hipSuccess) {
    OK(hipMipmappedArrayDestroy(mipmap));
  }
}

BUG(array_taken_for_a_mipmap, "unknown-handle", options("on_error=refuse")) {
  const Array image({8, 8, 0});
  if (!buggy) return;
  const auto mipmap = reinterpret_cast<hipMipmappedArray_t>(image.get());
  FLAGGED(hipGetMipmappedArrayLevel(&array, mipmap, 0));
  FLAGGED(hipMipmappedArrayGetLevel(&array, mipmap, 0));
  FLAGGED(hipFreeMipmappedArray(mipmap));
  FLAGGED(hipMipmappedArrayDestroy(mipmap));
}

CORRECT(largest_array_runs_out_of_memory, cpu_device(), min_hip(6)) {
  int side = 0;
  OK(hipDeviceGetAttribute(&side, hipDeviceAttributeMaxTexture3DHeight, 0));
  const hipChannelFormatDesc format = hipCreateChannelDesc(32, 0, 0, 0, hipChannelFormatKindFloat);
  hipArray_t array = nullptr;
  ENSURE(hipMalloc3DArray(&array, &format, make_hipExtent(1024, side, 1024), 0) != hipSuccess);
}
