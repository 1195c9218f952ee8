// deep=1: redzones, the quarantine and poison, and that the program still works.
#include <atomic>
#include <chrono>
#include <thread>

#include "tests/harness/scenario.h"

SOFTHSA_KERNEL(store, int* out, int first, int count) {
  for (int i = first; i < first + count; ++i) out[i] = i;
}
SOFTHSA_KERNEL(copy, int* out, const int* in, int count) {
  for (int i = 0; i < count; ++i) out[i] = in[i];
}
SOFTHSA_KERNEL(store_through, int** table, int index) { table[0][index] = 1; }
SOFTHSA_KERNEL(add_ints, int* sum, int count) {
  for (int i = 0; i < count; ++i) sum[i] += i + 1;
}
SOFTHSA_KERNEL(add_float, float* sum) { *sum += 2.5F; }
SOFTHSA_KERNEL(add_double, double* sum) { *sum += 2.5; }

struct Padded {
  double value;
  int index;
};
SOFTHSA_KERNEL(store_padded, Padded* out, int count) {
  for (int i = 0; i < count; ++i) out[i].value = out[i].index = i;
}

struct View {
  int* data;
  int size;
};
SOFTHSA_KERNEL(store_last, View view) { view.data[view.size - 1] = 1; }

#define DEEP options("deep=1"), both_layouts()

namespace {

template <class T>
struct Unwritten : Owner<T*, hipFree> {
  explicit Unwritten(size_t count) { OK(hipMalloc(&this->handle_, count * sizeof(T))); }
};

}  // namespace

BUG(write_past_end, "redzone-overwritten", DEEP, says("24 bytes past the end")) {
  const auto data = RELATED("allocated", DeviceBuffer<int>(250));
  FLAGGED(store<<<1, 1>>>(data, 0, buggy ? 256 : 250));
  RELATED("noticed", hipDeviceSynchronize());
}

BUG(write_before_start, "redzone-overwritten", DEEP, says("4 bytes before the start")) {
  const DeviceBuffer<int> data(60);
  const Stream stream;
  FLAGGED(store<<<1, 1, 0, stream>>>(data, buggy ? -1 : 0, 60));
  RELATED("noticed", hipStreamSynchronize(stream));
}

BUG(redzone_copied_to_redzone, "redzone-overwritten", DEEP) {
  const DeviceBuffer<int> out(64), in(64);
  FLAGGED(copy<<<1, 1>>>(out, in, buggy ? 65 : 64));
}

BUG(overrun_through_a_struct, "redzone-overwritten", DEEP, says("inside argument 1")) {
  const DeviceBuffer<int> data(64);
  FLAGGED(store_last<<<1, 1>>>({data, buggy ? 65 : 64}));
  OK(hipDeviceSynchronize());
}

BUG(overrun_through_device_memory, "redzone-overwritten", DEEP) {
  int* data = RELATED("allocated", DeviceBuffer<int>(64).release());
  const DeviceBuffer<int*> table(1);
  OK(hipMemcpy(table, &data, sizeof data, hipMemcpyHostToDevice));
  store_through<<<1, 1>>>(table, buggy ? 64 : 63);
  FLAGGED(hipFree(data));
}

BUG(overrun_of_pitched_memory, "redzone-overwritten", DEEP) {
  int* image = nullptr;
  size_t pitch = 0;
  OK(hipMallocPitch(reinterpret_cast<void**>(&image), &pitch, 100, 3));
  FLAGGED(store<<<1, 1>>>(image, 0, static_cast<int>(3 * pitch / sizeof(int)) + buggy));
  OK(hipFree(image));
}

BUG(serialised_launches_name_the_kernel, "redzone-overwritten", says("store(int*, int, int) wrote"),
    options("deep=1:serialize_launches=1")) {
  const DeviceBuffer<int> data(64);
  add_ints<<<1, 1>>>(data, 64);
  FLAGGED(store<<<1, 1>>>(data, 0, buggy ? 65 : 64));
  add_ints<<<1, 1>>>(data, 64);
}

BUG(overrun_of_memory_kept_until_exit, "redzone-overwritten", options("deep=1:detect_leaks=0")) {
  int* data = FLAGGED(DeviceBuffer<int>(64).release());
  const DeviceBuffer<int*> table(1);
  OK(hipMemcpy(table, &data, sizeof data, hipMemcpyHostToDevice));
  store_through<<<1, 1>>>(table, buggy ? 64 : 63);
}

BUG(stale_pointer_cannot_hit_a_new_block, "access-after-free", DEEP) {
  char* stale = DeviceBuffer<char>(1024).release();
  RELATED("freed", hipFree(stale));
  const DeviceBuffer<char> fresh(1024);
  ENSURE((FLAGGED(hipMemset(buggy ? stale : fresh.get(), 1, 1024)) != hipSuccess) == buggy);
}

BUG(kernel_writes_to_quarantine, "access-after-free", DEEP) {
  int* data = DeviceBuffer<int>(64).release();
  if (buggy) RELATED("freed", hipFree(data));
  FLAGGED(store_last<<<1, 1>>>({data, 64}));
  OK(hipDeviceSynchronize());
  if (!buggy) OK(hipFree(data));
}

BUG(second_free_is_still_refused, "freed-twice", DEEP) {
  char* data = DeviceBuffer<char>(64).release();
  OK(hipFree(data));
  ENSURE((FLAGGED(hipFree(buggy ? data : nullptr)) != hipSuccess) == buggy);
}

BUG(copy_into_redzone_is_still_refused, "copy-past-end", DEEP) {
  const DeviceBuffer<char> data(100);
  const HostBuffer<char> host(101);
  const hipError_t expected = buggy ? hipErrorInvalidValue : hipSuccess;
  ENSURE(FLAGGED(hipMemcpy(data, host, 100 + buggy, hipMemcpyHostToDevice)) == expected);
  ENSURE(hipGetLastError() == expected);
}

BUG(half_never_written, "uninitialized-read", DEEP, says("512 bytes"), says("byte 512")) {
  const auto data = RELATED("allocated", Unwritten<int>(256));
  const HostBuffer<int> host(256);
  RELATED("launched", store<<<1, 1>>>(data, 0, buggy ? 128 : 256));
  FLAGGED(hipMemcpy(host, data, 1024, hipMemcpyDeviceToHost));
}

BUG(gap_among_many_separate_writes, "uninitialized-read", DEEP) {
  constexpr int kWrites = 1100, kStride = 64;
  const Unwritten<char> data(kWrites * kStride);
  const HostBuffer<> host(kStride);
  for (int i = 0; i < kWrites; ++i) OK(hipMemset(data + i * kStride, 1, kStride / 2));
  FLAGGED(hipMemcpy(host, data, buggy ? kStride : kStride / 2, hipMemcpyDeviceToHost));
}

BUG(last_element_never_written, "uninitialized-read", DEEP) {
  const Unwritten<int> data(256);
  const PinnedBuffer<int> host(256);
  const Stream stream;
  store<<<1, 1, 0, stream>>>(data, 0, 256 - buggy);
  FLAGGED(hipMemcpyAsync(host, data, 1024, hipMemcpyDeviceToHost, stream));
  OK(hipStreamSynchronize(stream));
}

BUG(accumulators_never_zeroed, "uninitialized-read", DEEP) {
  const Unwritten<int> ints(100);
  const Unwritten<float> single(1);
  const Unwritten<double> wide(1);
  if (!buggy) {
    OK(hipMemset(ints, 0, 400));
    OK(hipMemsetD32(single, 0, 1));
    OK(hipMemset(wide, 0, 8));
  }
  add_ints<<<1, 1>>>(ints, 100);
  add_float<<<1, 1>>>(single);
  add_double<<<1, 1>>>(wide);
  const HostBuffer<int> host(100);
  FLAGGED(hipMemcpy(host, ints, 400, hipMemcpyDeviceToHost));
  FLAGGED(hipMemcpy(host, single, 4, hipMemcpyDeviceToHost));
  FLAGGED(hipMemcpy(host, wide, 8, hipMemcpyDeviceToHost));
}

CORRECT(padding_is_not_data, DEEP) {
  const Unwritten<Padded> structs(100);
  const HostBuffer<Padded> host(100);
  store_padded<<<1, 1>>>(structs, 100);
  OK(hipMemcpy(host, structs, sizeof(Padded), hipMemcpyDeviceToHost));
  OK(hipMemcpy(host, structs, 100 * sizeof(Padded), hipMemcpyDeviceToHost));

  const Unwritten<char> rows(1024);
  OK(hipMemset2D(rows, 256, 0, 64, 4));
  OK(hipMemcpy2D(host, 64, rows, 256, 64, 4, hipMemcpyDeviceToHost));
}

CORRECT(queries_see_no_redzones, DEEP) {
  for (const size_t bytes : {1, 4096, 100003}) {
    char* data = Unwritten<char>(bytes).release();
    ENSURE(reinterpret_cast<uintptr_t>(data) % 256 == 0);
    void* base = nullptr;
    size_t size = 0;
    OK(hipMemGetAddressRange(&base, &size, data + bytes - 1));
    ENSURE(base == data && size == bytes);
    ENSURE(hipMemGetAddressRange(&base, &size, data + bytes) != hipSuccess);
    OK(hipMemPtrGetInfo(data, &size));
    ENSURE(size == bytes);
    base = nullptr;
    uint32_t range = 0;
    OK(hipPointerGetAttribute(&base, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, data));
    OK(hipPointerGetAttribute(&range, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, data));
    ENSURE(base == data && range == bytes);
    OK(hipFree(data));
    hipPointerAttribute_t attributes{};
    ENSURE(hipPointerGetAttributes(&attributes, data) != hipSuccess || !attributes.devicePointer);
  }
}

CORRECT(free_still_waits, DEEP) {
  static std::atomic<bool> done;
  const Stream stream;
  char* data = DeviceBuffer<char>(64).release();
  const auto slowly = [](hipStream_t, hipError_t, void*) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    done = true;
  };
  OK(hipStreamAddCallback(stream, slowly, nullptr, 0));
  OK(hipFree(data));
  ENSURE(done);
}

CORRECT(quarantine_empties_before_memory_runs_out, cpu_device(), env("SOFTHSA_VRAM_MIB=128"),
        options("deep=1")) {
  for (int round = 0; round < 4; ++round) {
    const Unwritten<char> plain(60 << 20);
  }
  void* pooled = nullptr;
  OK(hipExtMallocWithFlags(&pooled, 80 << 20, hipDeviceMallocFinegrained));
  OK(hipFree(pooled));
  ENSURE(hipGetLastError() == hipSuccess);
}

CORRECT(quarantine_is_bounded, packed(), cpu_device(), options("deep=1:quarantine_size_mb=1")) {
  const char* first = Unwritten<char>(100 << 10).get();
  bool reused = false;
  for (int round = 0; round < 40; ++round) reused |= Unwritten<char>(100 << 10).get() == first;
  ENSURE(reused);
}

CORRECT(capture_is_not_disturbed, DEEP, min_hip(6)) {
  const DeviceBuffer<int> data(64);
  const Stream captured, other;
  const Event done;
  store<<<1, 1, 0, other>>>(data, 0, 64);
  OK(hipEventRecord(done, other));
  OK(hipStreamBeginCapture(captured, hipStreamCaptureModeRelaxed));
  store<<<1, 1, 0, captured>>>(data, 0, 64);
  OK(hipEventSynchronize(done));
  {
    const Unwritten<int> during(64);
  }
  hipGraph_t graph = nullptr;
  OK(hipStreamEndCapture(captured, &graph));
  OK(hipGraphDestroy(graph));
}

CORRECT(reset_drops_the_quarantine, DEEP) {
  OK(hipFree(DeviceBuffer<char>(64).release()));
  OK(hipDeviceReset());
  const DeviceBuffer<int> data(64);
  store<<<1, 1>>>(data, 0, 64);
  OK(hipDeviceSynchronize());
}

CORRECT(free_memory_comes_back, options("deep=1"), min_hip(6), cpu_device()) {
  size_t before = 0, after = 0, total = 0;
  OK(hipFree(DeviceBuffer<char>(1).release()));
  OK(hipMemGetInfo(&before, &total));
  OK(hipFree(DeviceBuffer<char>(100).release()));
  OK(hipMemGetInfo(&after, &total));
  ENSURE(after == before);
}

CORRECT(memset_still_returns_early, options("deep=1"), min_hip(6), cpu_device()) {
  const DeviceBuffer<char> memory(256);
  const PinnedBuffer<uint32_t> gate(1);
  OK(hipStreamWaitValue32(nullptr, gate, 1, hipStreamWaitValueEq, ~0U));
  OK(hipMemset(memory, 1, 256));
  OK(hipMemset2D(memory, 64, 1, 32, 4));
  ENSURE(hipStreamQuery(nullptr) == hipErrorNotReady);
  *static_cast<volatile uint32_t*>(gate.get()) = 1;
  OK(hipDeviceSynchronize());
}

CORRECT(freed_before_another_devices_copy_ends, options("deep=1"), devices(2), min_hip(6),
        env("SOFTHSA_DELAY_US=20000")) {
  const DeviceBuffer<char> source(4096);
  const Stream stream;
  OK(hipSetDevice(1));
  DeviceBuffer<char> target(4096);
  OK(hipSetDevice(0));
  OK(hipMemcpyPeerAsync(target, 1, source, 0, 4096, stream));
  OK(hipFree(target.release()));
  OK(hipStreamSynchronize(stream));
}

CORRECT(uploaded_values_that_look_like_poison, DEEP) {
  for (int value : {0x7ffaa5c3, 0x7ffaa5c3 + 100}) {
    const Unwritten<int> uploaded(1), copied(1);
    OK(hipMemcpy(uploaded, &value, sizeof value, hipMemcpyHostToDevice));
    OK(hipMemcpy(copied, uploaded, sizeof value, hipMemcpyDeviceToDevice));
    OK(hipMemcpy(&value, copied, sizeof value, hipMemcpyDeviceToHost));
    add_ints<<<1, 1>>>(uploaded, 1);
    OK(hipMemcpy(&value, uploaded, sizeof value, hipMemcpyDeviceToHost));
  }
}

BUG(allocation_during_a_capture, "api-error", DEEP, min_hip(6)) {
  const Stream stream;
  hipGraph_t graph = nullptr;
  void* block = nullptr;
  OK(hipStreamBeginCapture(stream,
                           buggy ? hipStreamCaptureModeGlobal : hipStreamCaptureModeRelaxed));
  ENSURE((FLAGGED(hipMalloc(&block, 64)) == hipSuccess) == !buggy);
  if (FLAGGED(hipStreamEndCapture(stream, &graph)) == hipSuccess) OK(hipGraphDestroy(graph));
  OK(hipFree(block));
}
