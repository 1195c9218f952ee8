// Copies and fills on streams that do or do not wait for each other.
#include <algorithm>
#include <atomic>
#include <thread>

#include "tests/harness/scenario.h"

namespace {

constexpr size_t kSize = 1024;

// Two independent streams and a buffer that both will write.
struct Pair {
  DeviceBuffer<> buffer{kSize};
  Stream first, second;

  ~Pair() { OK(hipDeviceSynchronize()); }
  hipError_t write(hipStream_t stream) const { return hipMemsetAsync(buffer, 1, kSize, stream); }
};

void make_wait(hipStream_t waiter, hipStream_t awaited) {
  const Event event;
  OK(hipEventRecord(event, awaited));
  OK(hipStreamWaitEvent(waiter, event, 0));
}

// Holds a stream back in a host callback.
class Gate {
 public:
  explicit Gate(hipStream_t stream) {
    const auto hold = [](hipStream_t, hipError_t, void* is_open) {
      while (!*static_cast<std::atomic<bool>*>(is_open)) std::this_thread::yield();
    };
    OK(hipStreamAddCallback(stream, hold, &is_open_, 0));
  }
  void open() { is_open_ = true; }

 private:
  std::atomic<bool> is_open_ = false;
};

template <class T>
void poll(const volatile T* flag, T awaited) {
  while (*flag != awaited) std::this_thread::yield();
}

}  // namespace

BUG(no_wait, "unordered-access", says("bytes 512 to 767"), says("hipStreamWaitEvent")) {
  const Pair pair;
  const PinnedBuffer<> host(kSize);
  OK(RELATED("enqueued", hipMemsetAsync(pair.buffer, 1, 768, pair.first)));
  if (!buggy) make_wait(pair.second, pair.first);
  FLAGGED(hipMemcpyAsync(host, pair.buffer + 512, 512, hipMemcpyDeviceToHost, pair.second));
}

BUG(slow_device, "unordered-access", env("SOFTHSA_DELAY_US=20000")) {
  const Pair pair;
  OK(pair.write(pair.first));
  if (!buggy) OK(hipStreamSynchronize(pair.first));
  FLAGGED(pair.write(pair.second));
}

BUG(blocking_copy_beside_non_blocking_stream, "unordered-access", says("the null stream")) {
  const DeviceBuffer<> buffer(kSize);
  const HostBuffer<> host(kSize);
  const Stream stream(buggy ? hipStreamNonBlocking : hipStreamDefault);
  OK(hipMemsetAsync(buffer, 1, kSize, stream));
  FLAGGED(hipMemcpy(host, buffer, kSize, hipMemcpyDeviceToHost));
}

BUG(pinned_staging_buffer_reused, "unordered-access", says("pinned")) {
  const Pair pair;
  const DeviceBuffer<> other(kSize);
  const PinnedBuffer<> staging(kSize);
  OK(hipMemcpyAsync(pair.buffer, staging, kSize, hipMemcpyHostToDevice, pair.first));
  while (!buggy && hipStreamQuery(pair.first) == hipErrorNotReady) {
  }
  FLAGGED(hipMemcpyAsync(staging, other, kSize, hipMemcpyDeviceToHost, pair.second));
}

BUG(columns_one_byte_too_wide, "unordered-access", says("8 rows of 65 bytes")) {
  const Pair pair;
  OK(hipMemset2DAsync(pair.buffer + 64, 128, 1, 64, 8, pair.first));
  FLAGGED(hipMemset2DAsync(pair.buffer, 128, 2, buggy ? 65 : 64, 8, pair.second));
}

BUG(per_thread_stream_of_another_thread, "unordered-access", says("own stream")) {
  const Pair pair;
  std::atomic<int> stage = 0;
  std::thread other([&] {
    OK(hipMemsetAsync(pair.buffer, 1, kSize, hipStreamPerThread));
    if (!buggy) OK(hipStreamSynchronize_spt(nullptr));
    for (stage = 1; stage != 2;) std::this_thread::yield();
  });
  while (stage != 1) std::this_thread::yield();
  FLAGGED(hipMemsetAsync(pair.buffer, 2, kSize, hipStreamPerThread));
  stage = 2;
  other.join();
}

BUG(wait_for_the_wrong_device, "unordered-access", devices(2)) {
  const Pair pair;
  OK(pair.write(pair.first));
  OK(hipSetDevice(buggy ? 1 : 0));
  OK(hipDeviceSynchronize());
  OK(hipSetDevice(0));
  FLAGGED(pair.write(pair.second));
}

BUG(memset_returns_early, "unordered-access", min_hip(6)) {
  const Pair pair;
  OK(hipMemset(pair.buffer, 0, kSize));
  if (!buggy) OK(hipStreamSynchronize(nullptr));
  FLAGGED(pair.write(pair.second));
}

BUG(memset_blocks_only_on_old_runtimes, "incidental-wait", max_hip(5, 5)) {
  const Pair pair;
  OK(hipMemset(pair.buffer, 0, kSize));
  if (!buggy) OK(hipStreamQuery(nullptr));
  FLAGGED(pair.write(pair.second));
}

BUG(destroying_a_stream_is_no_wait, "incidental-wait") {
  const Pair pair;
  {
    const Stream temporary;
    OK(pair.write(temporary));
    if (!buggy) OK(hipStreamSynchronize(temporary));
  }
  FLAGGED(pair.write(pair.second));
}

BUG(callback_on_another_stream, "unordered-access") {
  const Pair pair;
  const Stream idle;
  std::atomic<bool> called = false;
  OK(pair.write(pair.first));
  const auto callback = [](hipStream_t, hipError_t, void* flag) {
    *static_cast<std::atomic<bool>*>(flag) = true;
  };
  OK(hipStreamAddCallback(buggy ? idle : pair.first, callback, &called, 0));
  while (!called) std::this_thread::yield();
  FLAGGED(pair.write(pair.second));
}

BUG(value_written_too_early, "unordered-access") {
  const Pair pair;
  const PinnedBuffer<uint32_t> flag(1);
  if (buggy) OK(hipStreamWriteValue32(pair.first, flag, 1, 0));
  OK(pair.write(pair.first));
  if (!buggy) OK(hipStreamWriteValue32(pair.first, flag, 1, 0));
  OK(hipStreamWaitValue32(pair.second, flag, 1, hipStreamWaitValueEq, ~0U));
  FLAGGED(pair.write(pair.second));
}

BUG(flag_reset_before_hipcheck_looks, "unordered-access", severity("warning"), says("flag")) {
  const Pair pair;
  const PinnedBuffer<uint64_t> flag(1);
  flag[0] = 0;
  OK(pair.write(pair.first));
  OK(hipStreamWriteValue64(pair.first, flag, 1, 0));
  poll(flag.get(), uint64_t{1});
  if (buggy) flag[0] = 0;
  FLAGGED(pair.write(pair.second));
}

BUG(work_after_the_polled_flag, "unordered-access") {
  const Pair pair;
  const PinnedBuffer<uint32_t> flag(1);
  flag[0] = 0;
  if (!buggy) OK(pair.write(pair.first));
  OK(hipStreamWriteValue32(pair.first, flag, 1, 0));
  if (buggy) OK(pair.write(pair.first));
  poll(flag.get(), 1U);
  FLAGGED(pair.write(pair.second));
}

BUG(flag_that_was_set_already, "unordered-access", severity("warning")) {
  const Pair pair;
  const PinnedBuffer<uint32_t> flag(1);
  flag[0] = buggy ? 1 : 0;
  OK(pair.write(pair.first));
  OK(hipStreamWriteValue32(pair.first, flag, 1, 0));
  poll(flag.get(), 1U);
  FLAGGED(pair.write(pair.second));
}

BUG(flag_that_an_earlier_write_may_have_set, "unordered-access", severity("warning")) {
  const Pair pair;
  const Stream other;
  const PinnedBuffer<uint32_t> flag(1), done(1);
  flag[0] = done[0] = 0;
  OK(pair.write(pair.first));
  OK(hipStreamWriteValue32(pair.first, flag, 1, 0));
  OK(hipStreamWriteValue32(other, buggy ? flag : done, 1, 0));
  poll(flag.get(), 1U);
  FLAGGED(pair.write(pair.second));
}

// Only a cache line arrives whole, so hipcheck does not watch a larger record.
BUG(status_record_polled, "unordered-access", severity("warning"), says("flag")) {
  const Pair pair;
  const DeviceBuffer<> copy(kSize);
  const PinnedBuffer<> status(kSize);
  const size_t bytes = buggy ? kSize : 64;
  std::fill_n(status.get(), kSize, 0);
  OK(hipMemsetAsync(pair.buffer, 1, kSize, pair.first));
  OK(hipMemcpyAsync(status, pair.buffer, bytes, hipMemcpyDeviceToHost, pair.first));
  poll(status + bytes - 1, char{1});
  FLAGGED(hipMemcpyAsync(copy, pair.buffer, kSize, hipMemcpyDeviceToDevice, pair.second));
  OK(hipDeviceSynchronize());
}

// The flag changes when the first copy lands, which says nothing of the second.
BUG(scalar_read_back_twice, "unordered-access", severity("warning")) {
  const Pair pair;
  const PinnedBuffer<> result(4);
  const DeviceBuffer<> scalar(4);
  const Event first_read;
  const auto read_back = [&] {
    OK(hipMemcpyAsync(result, scalar, 4, hipMemcpyDeviceToHost, pair.first));
  };
  Gate gate(pair.first);
  OK(hipMemsetAsync(scalar, 1, 4, pair.first));
  read_back();
  OK(hipEventRecord(first_read, pair.first));
  OK(pair.write(pair.first));
  read_back();
  gate.open();
  OK(buggy ? hipEventSynchronize(first_read) : hipStreamSynchronize(pair.first));
  FLAGGED(pair.write(pair.second));
}

BUG(held_back_by_a_callback, "unordered-access", severity("warning"), says("callback")) {
  const Pair pair;
  OK(pair.write(pair.first));
  Gate gate(pair.second);
  if (!buggy) OK(hipStreamSynchronize(pair.first));
  FLAGGED(pair.write(pair.second));
  gate.open();
  OK(hipDeviceSynchronize());
}

CORRECT(counter_polled_through_a_third_stream) {
  const Pair pair;
  const Stream progress;
  const PinnedBuffer<uint32_t> counter(1);
  counter[0] = 0;
  for (uint32_t round = 1; round <= 50; ++round) {
    const Stream& worker = round % 2 ? pair.first : pair.second;
    OK(pair.write(worker));
    make_wait(progress, worker);
    OK(hipStreamWriteValue32(progress, counter, round, 0));
    poll(counter.get(), round);
  }
}

CORRECT(value_awaited_before_it_is_written) {
  const Pair pair;
  void* flag = nullptr;
  OK(hipExtMallocWithFlags(&flag, sizeof(uint64_t), hipMallocSignalMemory));
  *static_cast<volatile uint64_t*>(flag) = 0;
  OK(hipStreamWaitValue64(pair.second, flag, 1, hipStreamWaitValueGte, ~uint64_t{0}));
  OK(pair.write(pair.second));
  OK(pair.write(pair.first));
  OK(hipStreamWriteValue64(pair.first, flag, 1, 0));
  OK(pair.write(pair.second));
  OK(hipFree(flag));
}

CORRECT(flag_reset_by_the_host_between_rounds) {
  const Pair pair;
  void* flag = nullptr;
  OK(hipExtMallocWithFlags(&flag, sizeof(uint64_t), hipMallocSignalMemory));
  for (int round = 0; round < 2; ++round) {
    *static_cast<volatile uint64_t*>(flag) = 0;
    OK(hipStreamWaitValue64(pair.second, flag, 1, hipStreamWaitValueEq, ~uint64_t{0}));
    OK(pair.write(pair.second));
    OK(pair.write(pair.first));
    OK(hipStreamWriteValue64(pair.first, flag, 1, 0));
    OK(hipDeviceSynchronize());
  }
  OK(hipFree(flag));
}

// The runtime runs such a copy on the null stream of the GPU that holds the memory.
BUG(copy_from_another_gpu_follows_its_null_stream, "unordered-access", devices(2)) {
  OK(hipSetDevice(1));
  const Pair pair;
  const PinnedBuffer<> host(kSize);
  OK(pair.write(buggy ? pair.first.get() : nullptr));
  OK(hipSetDevice(0));
  FLAGGED(hipMemcpy(host, pair.buffer, kSize, hipMemcpyDeviceToHost));
}

CORRECT(null_stream_follows_a_copy_from_another_gpu, devices(2)) {
  const Stream stream;
  const PinnedBuffer<> host(kSize);
  OK(hipSetDevice(1));
  const Pair pair;
  OK(hipMemcpyAsync(pair.buffer, host, kSize, hipMemcpyHostToDevice, stream));
  OK(pair.write(nullptr));
}

CORRECT(another_thread_waits) {
  const Pair pair;
  OK(pair.write(pair.first));
  std::thread([&] { OK(hipStreamSynchronize(pair.first)); }).join();
  OK(pair.write(pair.second));
}

CORRECT(free_waits_for_the_device) {
  const Pair pair;
  {
    const DeviceBuffer<> scratch(1);
    OK(pair.write(pair.first));
  }
  OK(pair.write(pair.second));
}

CORRECT(elapsed_time_proves_completion) {
  const Pair pair;
  const Event start, stop;
  OK(hipEventRecord(start, pair.first));
  OK(pair.write(pair.first));
  OK(hipEventRecord(stop, pair.first));
  for (float ms = 0; hipEventElapsedTime(&ms, start, stop) == hipErrorNotReady;) {
  }
  OK(pair.write(pair.second));
}

CORRECT(races_can_be_turned_off, options("races=0")) {
  const Pair pair;
  OK(pair.write(pair.first));
  OK(pair.write(pair.second));
}

BUG(use_before_async_allocation, "use-before-async-alloc", min_hip(6)) {
  const Stream owner, user;
  void* memory = nullptr;
  OK(RELATED("enqueued", hipMallocAsync(&memory, kSize, owner)));
  if (!buggy) make_wait(user, owner);
  FLAGGED(hipMemsetAsync(memory, 1, kSize, user));
  OK(hipFree(memory));
}

BUG(async_free_beside_a_use, "async-free-race", min_hip(6)) {
  const Stream owner, user;
  void* memory = nullptr;
  OK(hipMallocAsync(&memory, kSize, owner));
  make_wait(user, owner);
  OK(RELATED("enqueued", hipMemsetAsync(memory, 1, kSize, user)));
  if (!buggy) make_wait(owner, user);
  FLAGGED(hipFreeAsync(memory, owner));
  OK(hipDeviceSynchronize());
}

BUG(use_after_async_free, "access-after-free", min_hip(6), may_crash()) {
  const Stream stream;
  void* memory = nullptr;
  OK(hipMallocAsync(&memory, kSize, stream));
  if (buggy) OK(RELATED("freed", hipFreeAsync(memory, stream)));
  FLAGGED(hipMemsetAsync(memory, 1, kSize, stream));
  if (!buggy) OK(hipFreeAsync(memory, stream));
  OK(hipDeviceSynchronize());
}

BUG(race_across_a_refused_repeat, "unordered-access", min_hip(6), also("invalid-value")) {
  const DeviceBuffer to(4096), from(4096);
  const Stream first, second;
  RELATED("enqueued", hipMemcpyAsync(to, from, 4096, hipMemcpyDeviceToDevice, first));
  if (buggy) {
    ENSURE(hipMemcpyAsync(to, from, 4096, static_cast<hipMemcpyKind>(7), first) != hipSuccess);
  } else {
    OK(hipStreamSynchronize(first));
  }
  FLAGGED(hipMemsetAsync(to, 2, 4096, second));
  OK(hipDeviceSynchronize());
}
