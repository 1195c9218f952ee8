// One-dimensional copies and fills against the size of their memory.
#include "tests/harness/scenario.h"

constexpr size_t kSize = 1000;
constexpr auto kUp = hipMemcpyHostToDevice;
constexpr auto kDown = hipMemcpyDeviceToHost;

BUG(upload_past_end, "copy-past-end", both_layouts(), says("4 bytes past the end of dst")) {
  const auto device = RELATED("allocated", DeviceBuffer<float>(100));
  const HostBuffer<float> host(101);
  FLAGGED(hipMemcpy(device, host, (buggy ? 101 : 100) * sizeof(float), kUp));
}

BUG(download_from_interior, "copy-past-end", says("1 byte past the end of src")) {
  const DeviceBuffer device(kSize);
  const HostBuffer host(kSize);
  FLAGGED(hipMemcpy(host, device + (buggy ? 601 : 600), 400, kDown));
}

BUG(copy_into_neighbour, "copy-past-end", packed()) {
  const auto first = RELATED("allocated", DeviceBuffer(256));
  const DeviceBuffer second(256);
  const HostBuffer host(512);
  FLAGGED(hipMemcpy(first, host, buggy ? 512 : 256, kUp));
}

BUG(every_copy, "copy-past-end") {
  const DeviceBuffer small(kSize);
  const DeviceBuffer large(2 * kSize);
  const PinnedBuffer host(2 * kSize);
  const Stream stream(hipStreamDefault);
  const size_t n = buggy ? kSize + 1 : kSize;
  FLAGGED(hipMemcpy(small, host, n, kUp));
  FLAGGED(hipMemcpy(host, small, n, hipMemcpyDefault));
  FLAGGED(hipMemcpy_spt(small, host, n, kUp));
  FLAGGED(hipMemcpyHtoD(small, host, n));
  FLAGGED(hipMemcpyDtoH(host, small, n));
  FLAGGED(hipMemcpyDtoD(large, small, n));
  FLAGGED(hipMemcpyWithStream(small, host, n, kUp, stream));
  FLAGGED(hipMemcpyAsync(small, host, n, kUp, stream));
  FLAGGED(hipMemcpyHtoDAsync(small, host, n, stream));
  FLAGGED(hipMemcpyDtoHAsync(host, small, n, stream));
  FLAGGED(hipMemcpyDtoDAsync(small, large, n, stream));
  FLAGGED(hipMemcpyAsync_spt(host, small, n, kDown, stream));
  OK(hipStreamSynchronize(stream));
}

BUG(peer_copies, "copy-past-end", devices(2)) {
  const DeviceBuffer large(2 * kSize);
  OK(hipSetDevice(1));
  const DeviceBuffer small(kSize);
  const size_t n = buggy ? kSize + 1 : kSize;
  FLAGGED(hipMemcpyPeer(small, 1, large, 0, n));
  FLAGGED(hipMemcpyPeerAsync(large, 0, small, 1, n, nullptr));
  OK(hipDeviceSynchronize());
}

BUG(pinned_past_end, "copy-past-end", says("pinned")) {
  const DeviceBuffer device(2 * kSize);
  const auto pinned = RELATED("allocated", PinnedBuffer(kSize));
  FLAGGED(hipMemcpy(pinned, device, buggy ? kSize + 1 : kSize, kDown));
}

BUG(negative_size, "size-overflow", may_crash()) {
  const DeviceBuffer device(kSize);
  const PinnedBuffer host(kSize);
  const int count = buggy ? -8 : 8;
  FLAGGED(hipMemcpy(device, host, count, kUp));
}

BUG(element_count_wraps, "size-overflow", options("on_error=refuse")) {
  const DeviceBuffer device(kSize);
  FLAGGED(hipMemsetD32(device, 0, buggy ? (size_t{1} << 62) + 2 : 2));
}

// A typed fill counts elements, and passing it bytes is the usual mistake.
BUG(every_fill, "fill-past-end") {
  const auto device = RELATED("allocated", DeviceBuffer(kSize));
  const Stream stream(hipStreamDefault);
  const size_t extra = buggy ? 1 : 0;
  FLAGGED(hipMemset_spt(device, 1, kSize + extra));
  FLAGGED(hipMemset(device, 1, kSize + extra));
  FLAGGED(hipMemsetD8(device, 1, kSize + extra));
  FLAGGED(hipMemsetD16(device, 1, kSize / 2 + extra));
  FLAGGED(hipMemsetD32(device, 1, kSize / 4 + extra));
  FLAGGED(hipMemsetAsync(device, 1, kSize + extra, stream));
  FLAGGED(hipMemsetD8Async(device, 1, kSize + extra, stream));
  FLAGGED(hipMemsetD16Async(device, 1, kSize / 2 + extra, stream));
  FLAGGED(hipMemsetD32Async(device, 1, kSize / 4 + extra, stream));
#if HIP_VERSION >= 50700000
  FLAGGED(hipMemsetAsync_spt(device, 1, kSize + extra, stream));
#endif
  OK(hipStreamSynchronize(stream));
}

CORRECT(empty_work_ignores_its_pointers) {
  const DeviceBuffer device(kSize);
  OK(hipMemcpy(nullptr, nullptr, 0, kUp));
  OK(hipMemcpy(device + kSize, device, 0, hipMemcpyDeviceToDevice));
  OK(hipMemcpyAsync(device, nullptr, 0, kUp, nullptr));
  OK(hipMemset(device + kSize, 0, 0));
  OK(hipMemsetD32(nullptr, 0, 0));
}

CORRECT(last_byte_and_adjacent_halves, both_layouts()) {
  const DeviceBuffer device(kSize);
  const DeviceBuffer neighbour(kSize);
  char byte = 7;
  OK(hipMemcpy(device + kSize - 1, &byte, 1, kUp));
  OK(hipMemcpy(device, device + kSize / 2, kSize / 2, hipMemcpyDeviceToDevice));
  byte = 0;
  OK(hipMemcpy(&byte, device + kSize / 2 - 1, 1, kDown));
  ENSURE(byte == 7);
}
