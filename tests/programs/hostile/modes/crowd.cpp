// 32 threads allocate, copy and free each other's blocks.
#include <array>
#include <atomic>
#include <random>
#include <thread>

#include "tests/programs/hostile/hostile.h"

namespace {

constexpr size_t kBytes = 1500;

struct Parcel {
  void* device = nullptr;
  void* pinned = nullptr;
  hipEvent_t filled = nullptr;
  std::vector<char> pageable = std::vector<char>(kBytes);
};

std::array<std::atomic<Parcel*>, 16> exchange;
char global_table[kBytes];

Parcel* make_parcel(hipStream_t stream) {
  auto* parcel = new Parcel;
  REQUIRE(hipMalloc(&parcel->device, kBytes) == hipSuccess);
  REQUIRE(hipHostMalloc(&parcel->pinned, kBytes, 0) == hipSuccess);
  hipEventCreate(&parcel->filled);
  hipMemcpyAsync(parcel->device, global_table, kBytes, hipMemcpyHostToDevice, stream);
  hipMemsetAsync(parcel->device, 1, 64, stream);
  hipEventRecord(parcel->filled, stream);
  return parcel;
}

void consume(Parcel* parcel, hipStream_t stream) {
  if (!parcel) return;
  int first = 0;
  hipStreamWaitEvent(stream, parcel->filled, 0);
  hipMemcpyAsync(parcel->pinned, parcel->device, kBytes, hipMemcpyDeviceToHost, stream);
  hipMemcpyAsync(parcel->pageable.data(), parcel->device, kBytes, hipMemcpyDeviceToHost, stream);
  hipMemcpyAsync(&first, parcel->device, sizeof first, hipMemcpyDeviceToHost, stream);
  hipStreamSynchronize(stream);
  hipEventDestroy(parcel->filled);
  REQUIRE(hipHostFree(parcel->pinned) == hipSuccess);
  REQUIRE(hipFree(parcel->device) == hipSuccess);
  delete parcel;
}

void trade(unsigned seed, int rounds) {
  std::minstd_rand random(seed);
  hipStream_t stream = nullptr;
  hipStreamCreateWithFlags(&stream, hipStreamNonBlocking);
  for (int round = 0; round < rounds; ++round) {
    consume(exchange[random() % exchange.size()].exchange(make_parcel(stream)), stream);
    if (round == rounds / 2) hostile::overrun();
  }
  hipStreamSynchronize(stream);
  hipStreamDestroy(stream);
}

void run_crowd(int rounds) {
  std::array<std::thread, 32> threads;
  for (unsigned i = 0; i < threads.size(); ++i) threads[i] = std::thread(trade, i + 1, rounds);
  for (std::thread& thread : threads) thread.join();
  for (auto& parcel : exchange) consume(parcel.exchange(nullptr), nullptr);
}

}  // namespace

MODE(crowd) { run_crowd(10); }
MODE(long_crowd) { run_crowd(300); }
