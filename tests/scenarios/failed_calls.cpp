// Failures that no rule explains, and those that programs expect.
#include "tests/harness/scenario.h"

BUG(timing_untimed_events, "api-error", says("hipErrorInvalidHandle")) {
  const Event event(buggy ? hipEventDisableTiming : hipEventDefault);
  OK(hipEventRecord(event, nullptr));
  OK(hipEventSynchronize(event));
  float milliseconds = 0;
  FLAGGED(hipEventElapsedTime(&milliseconds, event, event));
}

BUG(device_is_full, "out-of-memory", cpu_device(), env("SOFTHSA_VRAM_MIB=2048")) {
  void* blocks[2] = {};
  constexpr size_t kMiB = 1 << 20;
  RELATED("allocated", hipMalloc(&blocks[0], 1200 * kMiB));
  const hipError_t status = FLAGGED(hipMalloc(&blocks[1], (buggy ? 1200 : 100) * kMiB));
  ENSURE(status == (buggy ? hipErrorOutOfMemory : hipSuccess));
  for (void* block : blocks) OK(hipFree(block));
}

CORRECT(probes_of_ordinary_memory) {
  const DeviceBuffer device(64);
  const HostBuffer host(64);
  hipPointerAttribute_t attributes{};
  hipPointerGetAttributes(&attributes, host);
  hipDeviceptr_t base = nullptr;
  size_t size = 0;
  ENSURE(hipMemGetAddressRange(&base, &size, host) != hipSuccess);
  unsigned flags = 0;
  ENSURE(hipHostGetFlags(&flags, host) != hipSuccess);
  void* alias = nullptr;
  ENSURE(hipHostGetDevicePointer(&alias, host, 0) != hipSuccess);
}

CORRECT(probe_of_freed_memory) {
  char* stale = DeviceBuffer(64);
  hipPointerAttribute_t attributes{};
  hipPointerGetAttributes(&attributes, stale);
}

CORRECT(polling_until_ready, cpu_device(), env("SOFTHSA_DELAY_US=20000")) {
  const DeviceBuffer device(64);
  const Stream stream;
  const Event event;
  OK(hipMemsetAsync(device, 1, 64, stream));
  OK(hipEventRecord(event, stream));
  while (hipStreamQuery(stream) == hipErrorNotReady || hipEventQuery(event) == hipErrorNotReady) {
  }
}

CORRECT(peer_access_enabled_again, devices(2)) {
  const DeviceBuffer device(64);
  hipDeviceEnablePeerAccess(1, 0);
  hipDeviceEnablePeerAccess(1, 0);
}

BUG(empty_copy_during_a_capture, "api-error", min_hip(6), says("Capture")) {
  const Stream stream;
  const DeviceBuffer device(64);
  if (buggy) OK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  FLAGGED(hipMemcpy(nullptr, device, 0, hipMemcpyDeviceToHost));
  hipGraph_t graph = nullptr;
  if (buggy) FLAGGED(hipStreamEndCapture(stream, &graph));
}
