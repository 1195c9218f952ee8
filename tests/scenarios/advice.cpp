// Advice, prefetches, and questions about ranges and pointers.
#include "tests/harness/scenario.h"

namespace {

constexpr size_t kBytes = 8192;

struct Managed : Owner<char*, hipFree> {
  Managed() { OK(hipMallocManaged(reinterpret_cast<void**>(&handle_), kBytes)); }
};

}  // namespace

BUG(range_past_end, "range-past-end", says("4,096 bytes past the end")) {
  const Managed memory;
  const Stream stream;
  char* const start = memory + (buggy ? 4096 : 0);
  int answer;
  void* data[] = {&answer, &answer, &answer, &answer};  // the runtime looks at sizes[0] of these
  size_t size = sizeof answer;
  auto attribute = hipMemRangeAttributeReadMostly;
  OK(FLAGGED(hipMemAdvise(start, kBytes, hipMemAdviseSetReadMostly, 0)));
  OK(FLAGGED(hipMemPrefetchAsync(start, kBytes, 0, stream)));
  OK(FLAGGED(hipStreamAttachMemAsync(stream, start, kBytes, hipMemAttachSingle)));
  OK(FLAGGED(hipMemRangeGetAttribute(&answer, size, attribute, start, kBytes)));
  OK(FLAGGED(hipMemRangeGetAttributes(data, &size, &attribute, 1, start, kBytes)));
#if HIP_VERSION_MAJOR >= 7
  const hipMemLocation gpu{hipMemLocationTypeDevice, 0};
  OK(FLAGGED(hipMemAdvise_v2(start, kBytes, hipMemAdviseSetReadMostly, gpu)));
  OK(FLAGGED(hipMemPrefetchAsync_v2(start, kBytes, gpu, 0, stream)));
#endif
  OK(hipDeviceSynchronize());
}

BUG(count_wraps, "range-past-end", may_crash()) {
  const Managed memory;
  OK(FLAGGED(hipMemAdvise(memory + 8, buggy ? SIZE_MAX : 8, hipMemAdviseSetReadMostly, 0)));
}

BUG(prefetch_after_free, "access-after-free", may_crash()) {
  Managed buffer;
  char* const memory = buffer;
  if (buggy) RELATED("freed", hipFree(buffer.release()));
  OK(FLAGGED(hipMemPrefetchAsync(memory, kBytes, hipCpuDeviceId, nullptr)));
  OK(hipDeviceSynchronize());
}

BUG(prefetch_to_a_missing_device, "invalid-value", says("device 9"), min_hip(6)) {
  const Managed memory;
  OK(FLAGGED(hipMemPrefetchAsync(memory, kBytes, buggy ? 9 : 0, nullptr)));
  OK(hipDeviceSynchronize());
}

CORRECT(probes_of_any_pointer) {
  const HostBuffer<char> host(64);
  DeviceBuffer<char> device(64);
  char* const freed = device.release();
  OK(hipFree(freed));
  for (char* pointer : {host.get(), freed, reinterpret_cast<char*>(0xbad)}) {
    hipPointerAttribute_t attributes;
    auto attribute = HIP_POINTER_ATTRIBUTE_MEMORY_TYPE;
    unsigned answer;
    void *base, *data = &answer;
    size_t size;
    hipPointerGetAttributes(&attributes, pointer);
    if (HIP_VERSION_MAJOR >= 6) {  // 5.2 crashes on these
      hipPointerGetAttribute(&answer, attribute, pointer);
      hipDrvPointerGetAttributes(1, &attribute, &data, pointer);
    }
    hipMemGetAddressRange(&base, &size, pointer);
    hipMemPtrGetInfo(pointer, &size);
    hipHostGetFlags(&answer, pointer);
    OK(hipMemGetInfo(&size, &size));
  }
}

BUG(null_results, "null-argument", options("on_error=refuse")) {
  const PinnedBuffer<char> memory(64);
  auto attribute = HIP_POINTER_ATTRIBUTE_MEMORY_TYPE;
  void* data = nullptr;
  if (!buggy) return;
  FLAGGED(hipPointerGetAttributes(nullptr, memory));
  FLAGGED(hipPointerGetAttribute(nullptr, attribute, memory));
  FLAGGED(hipDrvPointerGetAttributes(1, &attribute, &data, memory));
  FLAGGED(hipMemGetAddressRange(&data, nullptr, memory));
  FLAGGED(hipMemPtrGetInfo(memory, nullptr));
  FLAGGED(hipHostGetFlags(nullptr, memory));
}

#if HIP_VERSION >= 50700000
BUG(copy_not_made_synchronous, "unordered-access") {
  const DeviceBuffer<char> to(256), from(256);
  const Stream stream;
  const unsigned synchronous = !buggy;
  OK(hipPointerSetAttribute(&synchronous, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, to));
  OK(hipMemcpy(to, from, 256, hipMemcpyDeviceToDevice));
  OK(FLAGGED(hipMemsetAsync(to, 0, 256, stream)));
  OK(hipDeviceSynchronize());
}
#endif

#if HIP_VERSION_MAJOR >= 6
// Its flag has the value of hipHostRegisterReadOnly.
CORRECT(write_to_coarse_grained_registration) {
  const HostBuffer<char> host(256);
  const DeviceBuffer<char> device(256);
  OK(hipHostRegister(host, 256, hipExtHostRegisterCoarseGrained));
  OK(hipMemcpy(device, host, 256, hipMemcpyHostToDevice));
  OK(hipMemcpy(host, device, 256, hipMemcpyDeviceToHost));
  OK(hipHostUnregister(host));
}
#endif

BUG(size_of_a_range_not_wanted, "null-argument", may_crash(), says("psize")) {
  const DeviceBuffer<char> memory(64);
  void* base = nullptr;
  size_t size = 0;
  OK(FLAGGED(hipMemGetAddressRange(&base, buggy ? nullptr : &size, memory)));
}

BUG(answer_of_the_wrong_size, "invalid-value", says("must be 4"), min_hip(6)) {
  void* managed = nullptr;
  uint64_t answer = 0;
  OK(hipMallocManaged(&managed, 4096));
  OK(FLAGGED(hipMemRangeGetAttribute(&answer, buggy ? 8 : 4, hipMemRangeAttributeReadMostly,
                                     managed, 4096)));
  OK(hipFree(managed));
}

BUG(pointer_attribute_never_set, "invalid-value", says("hipPointer_attribute"), min_hip(6)) {
  const DeviceBuffer<char> memory(64);
  uint64_t answer = 0;
  const auto attribute = buggy ? hipPointer_attribute{} : HIP_POINTER_ATTRIBUTE_RANGE_SIZE;
  OK(FLAGGED(hipPointerGetAttribute(&answer, attribute, memory)));
}
