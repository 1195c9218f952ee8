// "Memory access fault by GPU node", explained, and guard pages that provoke it.
#include "tests/harness/scenario.h"

struct View {
  float* data;
  int size;
};

SOFTHSA_KERNEL(clear, View view) {
  const int i = static_cast<int>(threadIdx.x);
  if (i < view.size) view.data[i] = 0;
}

SOFTHSA_KERNEL(load, float* out, const float* in, long index) { *out = in[index]; }

namespace {

// Large enough to have pages of its own in either layout.
constexpr int kLarge = 1 << 20;

}  // namespace

BUG(fault_on_freed_block, "gpu-memory-fault", both_layouts(), may_crash(), says("freed"),
    says("inside argument 1")) {
  float* data = RELATED("allocated", DeviceBuffer<float>(kLarge).release());
  if (buggy) RELATED("freed", hipFree(data));
  FLAGGED(clear<<<1, 64>>>({data, 64}));
  OK(hipDeviceSynchronize());
  OK(hipFree(data));
}

BUG(fault_past_live_block, "gpu-memory-fault", both_layouts(), may_crash(), cpu_device(),
    says("past the end"), says("argument 2")) {
  const DeviceBuffer<float> out(1);
  const auto in = RELATED("allocated", DeviceBuffer<float>(kLarge));
  load<<<1, 1>>>(out, out, 0);
  FLAGGED(load<<<1, 1>>>(out, in, buggy ? kLarge : kLarge - 1));
  load<<<1, 1>>>(out, out, 0);
  OK(hipDeviceSynchronize());
}

BUG(fault_on_null, "gpu-memory-fault", may_crash(), says("null")) {
  const DeviceBuffer<float> out(1);
  FLAGGED(load<<<1, 1>>>(out, buggy ? nullptr : out.get(), 0));
  OK(hipDeviceSynchronize());
}

BUG(read_past_guard_page, "gpu-memory-fault", both_layouts(), may_crash(), min_hip(6, 1),
    options("guard_pages=1:guard_alignment=16"), says("past the end of a 240-byte")) {
  const auto in = RELATED("allocated", DeviceBuffer<float>(60));
  const DeviceBuffer<float> out(60);
  FLAGGED(load<<<1, 1>>>(out, in, buggy ? 60 : 59));
  OK(hipDeviceSynchronize());
}

BUG(stale_pointer_with_guard_pages, "gpu-memory-fault", packed(), may_crash(), min_hip(6, 1),
    options("guard_pages=1")) {
  float* stale = DeviceBuffer<float>(64).release();
  RELATED("freed", hipFree(stale));
  const DeviceBuffer<float> fresh(64);
  FLAGGED(clear<<<1, 64>>>({buggy ? stale : fresh.get(), 64}));
  OK(hipDeviceSynchronize());
}

BUG(overrun_short_of_the_guard_page, "redzone-overwritten", min_hip(6, 1),
    options("guard_pages=1:deep=1")) {
  const DeviceBuffer<float> data(60);
  FLAGGED(clear<<<1, 64>>>({data, buggy ? 61 : 60}));
  OK(hipDeviceSynchronize());
}

CORRECT(guarded_memory_behaves_as_before, options("guard_pages=1")) {
  const DeviceBuffer<char> first(1000), second(1000);
  ENSURE(reinterpret_cast<uintptr_t>(first.get()) % 256 == 0);
  hipDeviceptr_t base = nullptr;
  size_t size = 0;
  OK(hipMemGetAddressRange(&base, &size, first + 500));
  ENSURE(base == first && size == 1000);
  OK(hipMemset(first, 7, 1000));
  OK(hipMemcpy(second, first, 1000, hipMemcpyDeviceToDevice));
  char last = 0;
  OK(hipMemcpy(&last, second + 999, 1, hipMemcpyDeviceToHost));
  ENSURE(last == 7);
}
