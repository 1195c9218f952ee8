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

SOFTHSA_KERNEL(ignore, float*) {}

SOFTHSA_KERNEL(trap_if, bool condition) {
  if (condition) __builtin_trap();
}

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

BUG(fault_on_garbage_pointer, "gpu-memory-fault", may_crash(), says("outside its address space"),
    says("argument 2")) {
  const DeviceBuffer<float> out(1);
  auto* const garbage = reinterpret_cast<float*>(0xcdcdcdcdcdcdcdcd);
  load<<<1, 1>>>(out, out, 0);
  FLAGGED(load<<<1, 1>>>(out, buggy ? garbage : out.get(), 0));
  OK(hipDeviceSynchronize());
}

BUG(fault_on_garbage_index, "gpu-memory-fault", may_crash(), says("outside its address space"),
    says("none of whose arguments")) {
  const DeviceBuffer<float> out(1);
  FLAGGED(load<<<1, 1>>>(out, out, buggy ? 1L << 56 : 0));
  OK(hipDeviceSynchronize());
}

CORRECT(garbage_pointer_that_is_not_used) {
  ignore<<<1, 1>>>(reinterpret_cast<float*>(0xcdcdcdcdcdcdcdcd));
  OK(hipDeviceSynchronize());
}

namespace {

// Correct, but each step goes wrong if `fail` makes all later calls fail.
template <class Fail>
void carry_on_after(Fail fail) {
  const DeviceBuffer<float> data(64), other(1);
  const HostBuffer<float> host(64);
  const Stream first, second;
  OK(hipHostRegister(host, 64 * sizeof(float), 0));
  OK(hipMemcpyAsync(host, data, sizeof(float), hipMemcpyDeviceToHost, first));
  fail(other.get());
  OK(hipStreamSynchronize(first));
  OK(hipMemsetAsync(data, 0, sizeof(float), second));
  OK(hipStreamSynchronize(second));
  const DeviceBuffer<float> later(64);
  void* with_flags = nullptr;
  OK(hipExtMallocWithFlags(&with_flags, 64, hipDeviceMallocFinegrained));
  OK(hipFree(with_flags));
  OK(hipHostUnregister(host));
}

void fault_and_carry_on(bool buggy) {
  carry_on_after([&](float* data) {
    FLAGGED(load<<<1, 1>>>(data, buggy ? nullptr : data, 0));
    OK(hipDeviceSynchronize());
    ENSURE(hipDeviceSynchronize() == (buggy ? hipErrorIllegalAddress : hipSuccess));
  });
}

}  // namespace

BUG(nothing_follows_from_a_fault, "gpu-memory-fault", min_hip(7)) { fault_and_carry_on(buggy); }

BUG(nothing_follows_under_deep_checks, "gpu-memory-fault", min_hip(7), options("deep=1")) {
  fault_and_carry_on(buggy);
}

BUG(nothing_follows_from_a_trap, "api-error", min_hip(7), cpu_device(), says("earlier work")) {
  carry_on_after([&](float*) {
    trap_if<<<1, 1>>>(buggy);
    for (int device = 0; buggy && hipGetDevice(&device) == hipSuccess;) {
    }
    OK(FLAGGED(hipDeviceSynchronize()));
  });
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
