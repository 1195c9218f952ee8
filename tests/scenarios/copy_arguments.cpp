// One-dimensional copies and fills with bad pointers, directions and overlaps.
#include "tests/harness/scenario.h"

constexpr size_t kSize = 1024;
constexpr auto kUp = hipMemcpyHostToDevice;
constexpr auto kDown = hipMemcpyDeviceToHost;
constexpr auto kAcross = hipMemcpyDeviceToDevice;

BUG(null_memory, "null-pointer") {
  const DeviceBuffer buffer(kSize);
  const HostBuffer host(kSize);
  char* device = buggy ? nullptr : buffer.get();
  FLAGGED(hipMemcpy(device, host, kSize, kUp));
  FLAGGED(hipMemcpy(host, device, kSize, kDown));
  FLAGGED(hipMemset(device, 0, kSize));
}

BUG(never_allocated, "wild-pointer", may_crash()) {
  const DeviceBuffer device(kSize);
  const HostBuffer host(kSize);
  void* garbage = reinterpret_cast<void*>(0xcdcdcdcd000);
  FLAGGED(hipMemcpy(buggy ? garbage : device.get(), host, kSize, kUp));
}

BUG(fill_of_pageable_memory, "pageable-for-device") {
  const PinnedBuffer pinned(kSize);
  const HostBuffer pageable(kSize);
  FLAGGED(hipMemset(buggy ? pageable.get() : pinned.get(), 0, kSize));
  OK(hipDeviceSynchronize());
}

// HIP 5.2 ignores the kind of a 1D copy.
BUG(unknown_copy_kind, "invalid-value", min_hip(6)) {
  const DeviceBuffer device(kSize);
  const HostBuffer host(kSize);
  hipMemcpyKind kind = kUp;
  if (buggy) std::memset(&kind, 0x11, sizeof kind);
  FLAGGED(hipMemcpy(device, host, kSize, kind));
}

BUG(unknown_peer_device, "invalid-value") {
  const DeviceBuffer from(kSize);
  const DeviceBuffer to(kSize);
  FLAGGED(hipMemcpyPeer(to, buggy ? 99 : 0, from, 0, kSize));
}

BUG(kind_contradicts_pointers, "wrong-copy-kind") {
  const DeviceBuffer device(kSize);
  const DeviceBuffer other(kSize);
  const HostBuffer host(kSize);
  FLAGGED(hipMemcpy(device, host, kSize, buggy ? kDown : kUp));
  FLAGGED(hipMemcpy(host, device, kSize, buggy ? kUp : kDown));
  FLAGGED(hipMemcpy(host, device, kSize, buggy ? kAcross : kDown));
  FLAGGED(hipMemcpy(other, device, kSize, buggy ? kUp : kAcross));
}

BUG(typed_copy_reversed, "wrong-copy-kind") {
  const DeviceBuffer device(kSize);
  const HostBuffer host(kSize);
  FLAGGED(buggy ? hipMemcpyHtoD(host, device, kSize) : hipMemcpyDtoH(host, device, kSize));
}

CORRECT(pinned_and_managed_memory_suit_any_kind) {
  const PinnedBuffer pinned(kSize);
  void* managed = nullptr;
  OK(hipMallocManaged(&managed, kSize));
  for (const hipMemcpyKind kind : {kUp, kDown, kAcross, hipMemcpyHostToHost, hipMemcpyDefault}) {
    OK(hipMemcpy(managed, pinned, kSize, kind));
    OK(hipMemcpy(pinned, managed, kSize, kind));
  }
  OK(hipFree(managed));
}

CORRECT(host_to_host) {
  const HostBuffer from(kSize);
  char to[kSize];
  OK(hipMemcpy(to, from, kSize, hipMemcpyHostToHost));
  OK(hipMemcpy(to, from, kSize, hipMemcpyDefault));
}

BUG(shift_by_less_than_the_size, "copy-overlap") {
  const DeviceBuffer device(2 * kSize);
  char* upper = device + (buggy ? kSize - 1 : kSize);
  FLAGGED(hipMemcpy(upper, device, kSize, kAcross));
  FLAGGED(hipMemcpyDtoDAsync(device, upper, kSize, nullptr));
  OK(hipDeviceSynchronize());
}

BUG(onto_itself, "copy-onto-itself") {
  const DeviceBuffer device(2 * kSize);
  FLAGGED(hipMemcpy(device + (buggy ? 0 : kSize), device, kSize, kAcross));
}
