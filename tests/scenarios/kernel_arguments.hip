// What a kernel's pointer arguments may point to, and what they may race with.
#include <sys/mman.h>

#include "tests/harness/scenario.h"

// These have no twin, so they do nothing on the CPU device and no bad pointer faults.
__global__ void scale(float* out, const float* in) { *out = *in; }
__global__ void walk(const float* begin, const float* end) {}

struct View {
  float* data;
  int size;
};
__global__ void with_view(View view) {}

BUG(freed_argument, "kernel-argument-freed", both_layouts(), cpu_device(),
    says("argument 2 of scale(float*, float const*)")) {
  const DeviceBuffer<float> out(100);
  float* in = RELATED("allocated", DeviceBuffer<float>(100).release());
  if (buggy) RELATED("freed", hipFree(in));
  FLAGGED(scale<<<1, 1>>>(out, in + 3));
  if (!buggy) OK(hipFree(in));
}

BUG(argument_dropped_by_reset, "kernel-argument-freed", cpu_device(), says("hipDeviceReset")) {
  float* data = DeviceBuffer<float>(100).release();
  if (buggy) OK(hipDeviceReset());
  FLAGGED(scale<<<1, 1>>>(data, data));
  OK(hipDeviceSynchronize());
  if (!buggy) OK(hipFree(data));
}

CORRECT(end_pointer_at_freed_neighbour, both_layouts()) {
  DeviceBuffer<float> before(128), data(128), after(128);
  OK(hipFree(before.release()));
  OK(hipFree(after.release()));
  walk<<<1, 1>>>(data, data + 128);
  walk<<<1, 1>>>(nullptr, nullptr);
  OK(hipGetLastError());
}

CORRECT(end_pointer_at_busy_neighbour, packed()) {
  const DeviceBuffer<float> data(128), neighbour(128);
  const Stream first, second;
  OK(hipMemsetAsync(neighbour, 0, 512, first));
  walk<<<1, 1, 0, second>>>(data, data + 128);
  OK(hipDeviceSynchronize());
}

CORRECT(freed_addresses_mapped_again, cpu_device()) {
  constexpr size_t kBytes = 4 << 20;
  float* managed = nullptr;
  OK(hipMallocManaged(&managed, kBytes));
  OK(hipFree(managed));
  void* mapped = mmap(managed, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  OK(hipHostRegister(mapped, kBytes, 0));
  scale<<<1, 1>>>(static_cast<float*>(mapped), static_cast<float*>(mapped));
  OK(hipDeviceSynchronize());
  OK(hipHostUnregister(mapped));
}

CORRECT(stale_pointer_inside_a_struct) {
  float* data = DeviceBuffer<float>(100).release();
  OK(hipFree(data));
  with_view<<<1, 1>>>({data, 0});
  OK(hipDeviceSynchronize());
}

BUG(heap_argument, "kernel-argument-pageable", both_layouts(), cpu_device(),
    says("400-byte heap block")) {
  const DeviceBuffer<float> out(100);
  const HostBuffer<float> heap(100);
  const PinnedBuffer<float> pinned(100);
  FLAGGED(scale<<<1, 1>>>(out, buggy ? heap.get() : pinned.get()));
  OK(hipDeviceSynchronize());
}

BUG(stack_argument, "kernel-argument-pageable", cpu_device()) {
  float local = 0;
  float* managed = nullptr;
  OK(hipMallocManaged(&managed, sizeof local));
  FLAGGED(scale<<<1, 1>>>(buggy ? &local : managed, managed));
  OK(hipFree(managed));
}

BUG(unregistered_argument, "kernel-argument-pageable", cpu_device()) {
  const HostBuffer<float> host(1024);
  OK(hipHostRegister(host, 4096, 0));
  if (buggy) OK(hipHostUnregister(host));
  FLAGGED(scale<<<1, 1>>>(host, host));
  OK(hipDeviceSynchronize());
  if (!buggy) OK(hipHostUnregister(host));
}

BUG(other_devices_memory, "kernel-argument-no-peer", devices(2), both_layouts(), cpu_device(),
    says("hipDeviceEnablePeerAccess(0, 0)")) {
  const DeviceBuffer<float> remote(100);
  const PinnedBuffer<float> pinned(100);
  OK(hipSetDevice(1));
  OK(hipDeviceEnablePeerAccess(0, 0));
  if (buggy) OK(hipDeviceDisablePeerAccess(0));
  FLAGGED(scale<<<1, 1>>>(pinned, remote));
  OK(hipDeviceSynchronize());
}

BUG(peer_access_goes_one_way, "kernel-argument-no-peer", devices(2), cpu_device()) {
  OK(hipSetDevice(1));
  const DeviceBuffer<float> remote(100);
  OK(hipDeviceEnablePeerAccess(0, 0));
  OK(hipSetDevice(0));
  if (!buggy) OK(hipDeviceEnablePeerAccess(1, 0));
  FLAGGED(scale<<<1, 1>>>(remote, remote));
  OK(hipDeviceSynchronize());
}

BUG(readback_races_with_kernel, "kernel-copy-race", both_layouts()) {
  const DeviceBuffer<float> out(100), in(100);
  const HostBuffer<float> host(100);
  const Stream stream;
  RELATED("enqueued", scale<<<1, 1, 0, stream>>>(out, in));
  if (!buggy) OK(hipStreamSynchronize(stream));
  FLAGGED(hipMemcpy(host, out, 400, hipMemcpyDeviceToHost));
  OK(hipDeviceSynchronize());
}

BUG(kernel_races_with_fill, "kernel-copy-race", says("argument 2")) {
  const DeviceBuffer<float> out(100), in(100);
  const Stream first, second;
  OK(hipMemsetAsync(in, 0, 400, first));
  FLAGGED(scale<<<1, 1, 0, buggy ? second : first>>>(out, in));
  OK(hipDeviceSynchronize());
}

CORRECT(const_argument_and_other_bytes_do_not_race) {
  const DeviceBuffer<float> out(100), in(100);
  const HostBuffer<float> host(100);
  const Stream stream;
  scale<<<1, 1, 0, stream>>>(out, in);
  OK(hipMemcpy(host, in, 400, hipMemcpyDeviceToHost));
  OK(hipMemcpy(host, out + 50, 200, hipMemcpyDeviceToHost));
  OK(hipDeviceSynchronize());
}

BUG(two_kernels_share_a_pointer, "kernel-kernel-race") {
  const DeviceBuffer<float> out(100), other(100), weights(100);
  const Stream first, second;
  scale<<<1, 1, 0, first>>>(out, weights);
  FLAGGED(scale<<<1, 1, 0, second>>>(buggy ? out : other, weights));
  OK(hipDeviceSynchronize());
}

BUG(host_may_poll_what_a_kernel_writes, "unordered-access", severity("warning"), says("flag")) {
  const DeviceBuffer<float> data(100), in(1);
  const PinnedBuffer<float> flag(1);
  const Stream first, second;
  OK(hipMemsetAsync(data, 1, 400, first));
  scale<<<1, 1, 0, first>>>(flag, in);
  FLAGGED(hipMemsetAsync(data, 2, 400, buggy ? second : first));
  OK(hipDeviceSynchronize());
}
