// What the program gives to free, realloc, delete and munmap.
#include <sys/mman.h>

#include <vector>

#include "tests/harness/scenario.h"

namespace {
constexpr size_t kBytes = 8192;
}  // namespace

// Refused, since libc's abort below a hook cannot be told from a crash of hipcheck's.
BUG(delete_of_pinned_memory, "host-free-of-hip-memory", says("hipHostFree"),
    options("on_error=refuse")) {
  int* pinned = RELATED("allocated", PinnedBuffer<int>(256).release());
  if (buggy) FLAGGED(delete[] pinned);
  OK(hipHostFree(pinned));
}

BUG(free_of_device_memory, "host-free-of-hip-memory", options("on_error=refuse")) {
  const DeviceBuffer<> device(kBytes);
  const HostBuffer<> host(kBytes);
  FLAGGED(std::free(buggy ? device.get() : std::malloc(kBytes)));
  OK(hipMemcpy(device, host, kBytes, hipMemcpyHostToDevice));
}

BUG(realloc_of_managed_memory, "host-free-of-hip-memory", options("on_error=refuse")) {
  void* managed = nullptr;
  OK(hipMallocManaged(&managed, kBytes));
  std::free(FLAGGED(std::realloc(buggy ? managed : std::malloc(kBytes), 2 * kBytes)));
  OK(hipFree(managed));
}

BUG(free_while_registered, "freed-while-registered", also("handle-leak")) {
  void* host = std::aligned_alloc(4096, kBytes);
  OK(hipHostRegister(host, kBytes, 0));
  if (!buggy) OK(hipHostUnregister(host));
  FLAGGED(std::free(host));
}

BUG(vector_grows_while_part_is_registered, "freed-while-registered", also("handle-leak")) {
  std::vector<char> host(600);
  OK(hipHostRegister(&host[64], 256, 0));
  if (!buggy) OK(hipHostUnregister(&host[64]));
  FLAGGED(host.resize(kBytes));
}

BUG(munmap_while_registered, "freed-while-registered", also("handle-leak")) {
  void* host = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  OK(hipHostRegister(host, kBytes, 0));
  if (!buggy) OK(hipHostUnregister(host));
  FLAGGED(munmap(host, kBytes));
}

BUG(free_before_the_download_is_waited_for, "freed-while-in-use") {
  const DeviceBuffer<> device(kBytes);
  const Stream stream;
  void* host = std::malloc(kBytes);
  RELATED("enqueued", hipMemcpyAsync(host, device, kBytes, hipMemcpyDeviceToHost, stream));
  if (!buggy) OK(hipStreamSynchronize(stream));
  FLAGGED(std::free(host));
  OK(hipStreamSynchronize(stream));
}

BUG(free_of_a_registered_source_in_flight, "freed-while-in-use", severity("error"),
    also("handle-leak"), may_crash()) {
  const DeviceBuffer<> device(kBytes);
  const Stream stream;
  void* host = std::aligned_alloc(4096, kBytes);
  OK(hipHostRegister(host, kBytes, 0));
  RELATED("enqueued", hipMemcpyAsync(device, host, kBytes, hipMemcpyHostToDevice, stream));
  if (!buggy) OK(hipHostUnregister(host));
  FLAGGED(std::free(host));
  OK(hipStreamSynchronize(stream));
}

CORRECT(pageable_source_is_consumed_at_once) {
  const DeviceBuffer<> device(kBytes);
  const Stream stream;
  OK(hipMemcpyAsync(device, HostBuffer<>(kBytes), kBytes, hipMemcpyHostToDevice, stream));
  OK(hipStreamSynchronize(stream));
}
