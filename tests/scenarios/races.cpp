// Copies and fills on streams that do or do not wait for each other.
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

BUG(host_may_poll_a_flag, "unordered-access", severity("warning"), says("flag")) {
  const Pair pair;
  const PinnedBuffer<uint64_t> flag(1);
  OK(pair.write(pair.first));
  OK(hipStreamWriteValue64(pair.first, flag, 1, 0));
  if (!buggy) OK(hipStreamSynchronize(pair.first));
  FLAGGED(pair.write(pair.second));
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
