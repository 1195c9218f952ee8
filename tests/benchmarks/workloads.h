#pragma once
#include <hip/hip_runtime_api.h>

#include <cstdint>
#include <string_view>
#include <vector>

#include "tests/benchmarks/call_paths.h"

namespace benchmark {

// Ends the process if a call failed: a benchmark of failures would mean nothing.
void require(hipError_t status);

// One thread's buffers. Each lane belongs to one stream, so that no two calls race.
struct Work {
  struct Lane {
    hipStream_t stream;
    void* device[4];
    void* pinned;
    void* pageable;
  };
  static constexpr uint32_t kLanes = 64;
  static constexpr size_t kLaneBytes = size_t{1} << 18;

  std::vector<Lane> lanes;
  std::vector<void*> blocks;
  hipGraphExec_t graph = nullptr;
  int streams = 1;
  size_t next_chunk = 0;

  const Lane& lane(uint32_t random) const { return lanes[random % kLanes]; }
};

struct Workload {
  std::string_view name;
  void (*prepare)(Work&);
  Operation operation;
  Descent paths = kUsualPaths;
};

// Null if there is none of that name.
const Workload* find_workload(std::string_view name);

}  // namespace benchmark
