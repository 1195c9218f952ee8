// Copies to and from device variables.
#include "tests/harness/scenario.h"

__device__ float weights[32];
__managed__ int totals[8];

#if HIP_VERSION >= 50700000
#define ASYNC_PER_THREAD(name) name##_spt
#else
#define ASYNC_PER_THREAD(name) name
#endif

namespace {

const void* const kWeights = weights;
constexpr size_t kBytes = sizeof weights;

}  // namespace

BUG(copy_past_symbol, "copy-past-end", says("4 bytes past the end"), says("weights")) {
  const PinnedBuffer<float> host(32);
  const size_t offset = buggy ? 4 : 0;
  constexpr hipMemcpyKind kUp = hipMemcpyHostToDevice, kDown = hipMemcpyDeviceToHost;
  FLAGGED(hipMemcpyToSymbol(kWeights, host, kBytes, offset, kUp));
  FLAGGED(hipMemcpyFromSymbol(host, kWeights, kBytes, offset, kDown));
  FLAGGED(hipMemcpyToSymbol_spt(kWeights, host, kBytes, offset, kUp));
  FLAGGED(hipMemcpyFromSymbol_spt(host, kWeights, kBytes, offset, kDown));
  FLAGGED(hipMemcpyToSymbolAsync(kWeights, host, kBytes, offset, kUp, nullptr));
  FLAGGED(hipMemcpyFromSymbolAsync(host, kWeights, kBytes, offset, kDown, nullptr));
  FLAGGED(ASYNC_PER_THREAD(hipMemcpyToSymbolAsync)(kWeights, host, kBytes, offset, kUp, nullptr));
  FLAGGED(
      ASYNC_PER_THREAD(hipMemcpyFromSymbolAsync)(host, kWeights, kBytes, offset, kDown, nullptr));
  OK(hipDeviceSynchronize());
}

BUG(offset_wraps_around, "size-overflow", options("on_error=refuse")) {
  const HostBuffer<float> host(2);
  FLAGGED(hipMemcpyToSymbol(kWeights, host, 8, buggy ? -4 : 4, hipMemcpyHostToDevice));
}

BUG(host_side_of_symbol_copy, "host-buffer-overrun") {
  const HostBuffer<float> host(buggy ? 31 : 32);
  FLAGGED(hipMemcpyToSymbol(kWeights, host, kBytes, 0, hipMemcpyHostToDevice));
}

BUG(name_instead_of_symbol, "unknown-symbol") {
  const void* symbol = buggy ? "weights" : kWeights;
  const HostBuffer<float> host(32);
  void* address = nullptr;
  size_t size = 0;
  FLAGGED(hipMemcpyToSymbol(symbol, host, kBytes, 0, hipMemcpyHostToDevice));
  FLAGGED(hipGetSymbolAddress(&address, symbol));
  FLAGGED(hipGetSymbolSize(&size, symbol));
}

BUG(device_address_instead_of_symbol, "unknown-symbol", says("hipMemcpy")) {
  void* address = nullptr;
  OK(hipGetSymbolAddress(&address, kWeights));
  const HostBuffer<float> host(32);
  FLAGGED(hipMemcpyToSymbol(buggy ? address : kWeights, host, kBytes, 0, hipMemcpyHostToDevice));
}

BUG(fill_past_symbol_address, "fill-past-end", says("weights")) {
  void* address = nullptr;
  OK(hipGetSymbolAddress(&address, kWeights));
  FLAGGED(hipMemset(address, 0, buggy ? kBytes + 8 : kBytes));
}

BUG(symbol_copy_in_wrong_direction, "wrong-copy-kind") {
  const HostBuffer<float> host(32);
  FLAGGED(hipMemcpyToSymbol(kWeights, host, kBytes, 0,
                            buggy ? hipMemcpyDeviceToHost : hipMemcpyHostToDevice));
}

BUG(unordered_symbol_copies, "unordered-access") {
  const PinnedBuffer<float> host(32);
  const Stream first, second;
  OK(hipMemcpyToSymbolAsync(kWeights, host, kBytes, 0, hipMemcpyHostToDevice, first));
  if (!buggy) OK(hipStreamSynchronize(first));
  FLAGGED(hipMemcpyToSymbolAsync(kWeights, host, kBytes, 0, hipMemcpyHostToDevice, second));
  OK(hipDeviceSynchronize());
}

BUG(copy_past_managed_variable, "copy-past-end", says("totals"), options("on_error=refuse")) {
  const HostBuffer<int> host(9);
  FLAGGED(hipMemcpy(totals, host, (buggy ? 9 : 8) * sizeof(int), hipMemcpyDefault));
}

CORRECT(each_device_has_its_own_symbol, devices(2)) {
  const PinnedBuffer<float> host(32);
  for (const int device : {0, 1}) {
    OK(hipSetDevice(device));
    OK(hipMemcpyToSymbolAsync(kWeights, host, kBytes, 0, hipMemcpyHostToDevice, nullptr));
  }
  for (const int device : {0, 1}) {
    OK(hipSetDevice(device));
    OK(hipDeviceSynchronize());
  }
}

CORRECT(symbol_address_outlives_a_reset) {
  void* address = nullptr;
  OK(hipGetSymbolAddress(&address, kWeights));
  OK(hipDeviceReset());
  OK(hipGetSymbolAddress(&address, kWeights));
  OK(hipMemset(address, 0, kBytes));
  OK(hipDeviceSynchronize());
}

__device__ int* remembered;
SOFTHSA_KERNEL(remember, int* block) { SOFTHSA_DEVICE_VAR(remembered) = block; }

BUG(kept_only_by_a_device_variable, "memory-leak", both_layouts()) {
  int* block = nullptr;
  FLAGGED(hipMalloc(&block, 64));
  remember<<<1, 1>>>(buggy ? nullptr : block);
  OK(hipDeviceSynchronize());
}
