// benchmark_worker WORKLOAD STREAMS THREADS
//
// Reads a count from each line of its input, runs the workload that many times on each thread, and
// prints: CPU nanoseconds per time on the slowest thread, wall nanoseconds per time, and resident
// bytes. Staying alive between batches lets scripts/benchmark interleave several configurations.
#include <unistd.h>

#include <algorithm>
#include <barrier>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <fstream>
#include <thread>

#include "tests/benchmarks/workloads.h"

namespace benchmark {
namespace {

double nanoseconds(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) * 1e9 + static_cast<double>(now.tv_nsec);
}

long resident_bytes() {
  long mapped = 0;
  long resident = 0;
  std::ifstream("/proc/self/statm") >> mapped >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

struct alignas(128) Runner {
  Work work;
  uint64_t state = 0x2545f4914f6cdd1d;
  double cpu_ns = 0;

  [[gnu::noinline]] void run(const Workload& workload, long count) {
    const double start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    for (long i = 0; i < count; ++i) {
      state = state * 6364136223846793005 + 1442695040888963407;
      workload.paths(workload.operation, work, state >> 32);
    }
    cpu_ns = nanoseconds(CLOCK_THREAD_CPUTIME_ID) - start;
  }
};

void serve(const Workload& workload, int streams, int threads) {
  // Never destroyed, so that the buffers are no leaks.
  static auto& runners = *new std::vector<Runner>(threads);
  std::barrier together(threads);
  long count = 0;
  const auto serve_as = [&](int index) {
    Runner& runner = runners[index];
    runner.work.streams = streams;
    workload.prepare(runner.work);
    for (;;) {
      if (index == 0 && std::scanf("%ld", &count) != 1) count = -1;
      together.arrive_and_wait();
      if (count < 0) return;
      const double start = nanoseconds(CLOCK_MONOTONIC);
      runner.run(workload, count);
      together.arrive_and_wait();
      if (index != 0) continue;
      const double wall_ns = nanoseconds(CLOCK_MONOTONIC) - start;
      const double cpu_ns = std::ranges::max_element(runners, {}, &Runner::cpu_ns)->cpu_ns;
      const auto times = static_cast<double>(std::max(count, 1L));
      require(hipDeviceSynchronize());
      std::printf("%f %f %ld\n", cpu_ns / times, wall_ns / times, resident_bytes());
      std::fflush(stdout);
    }
  };
  std::vector<std::jthread> others;
  for (int index = 1; index < threads; ++index) others.emplace_back(serve_as, index);
  serve_as(0);
}

}  // namespace
}  // namespace benchmark

int main(int argc, char** argv) {
  const benchmark::Workload* workload = argc == 4 ? benchmark::find_workload(argv[1]) : nullptr;
  if (!workload) {
    std::fputs("usage: benchmark_worker WORKLOAD STREAMS THREADS; see scripts/benchmark\n", stderr);
    return 2;
  }
  benchmark::serve(*workload, std::atoi(argv[2]), std::atoi(argv[3]));
}
