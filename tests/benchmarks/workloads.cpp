// What each row of the benchmark does once, and what it needs first.
#include "tests/benchmarks/workloads.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "tests/benchmarks/kernels.h"
#include "tests/unit/kernels/made_code_objects.h"

extern "C" {
void* __hipRegisterFatBinary(const void* wrapper);
void __hipRegisterFunction(void* module, const void* stub, const char* device_name,
                           const char* name, unsigned, void*, void*, void*, void*, int*);
}

namespace benchmark {
namespace {

constexpr size_t kCopyBytes = 4096;
constexpr size_t kMillion = 1000000;

// Stops the compiler from removing an allocation.
void* used(void* block) {
  asm volatile("" : : "r"(block) : "memory");
  return block;
}

void* device_block(size_t bytes) {
  void* block = nullptr;
  require(hipMalloc(&block, bytes));
  return block;
}

size_t small_size(uint32_t random) { return 24 + (random >> 4) % 489; }

void prepare_nothing(Work&) {}

void prepare_lanes(Work& work) {
  work.lanes.resize(Work::kLanes);
  for (size_t i = 0; i < work.lanes.size(); ++i) {
    Work::Lane& lane = work.lanes[i];
    lane.stream = work.lanes[i % work.streams].stream;
    if (!lane.stream) require(hipStreamCreateWithFlags(&lane.stream, hipStreamNonBlocking));
    for (void*& block : lane.device) block = device_block(Work::kLaneBytes);
    require(hipHostMalloc(&lane.pinned, kCopyBytes, 0));
    lane.pageable = calloc(1, kCopyBytes);
  }
}

template <size_t kCount, size_t kBytes>
void prepare_device_blocks(Work& work) {
  prepare_lanes(work);
  work.blocks.resize(kCount);
  for (void*& block : work.blocks) {
    block = device_block(kBytes);
    require(hipMemsetAsync(block, 0, kBytes, work.lanes[0].stream));
  }
}

template <size_t kCount>
void prepare_host_blocks(Work& work) {
  work.blocks.resize(kCount);
  uint32_t random = 1;
  for (void*& block : work.blocks) {
    random = random * 1664525 + 1013904223;
    const size_t bytes = small_size(random >> 8);
    block = memset(malloc(bytes), 1, bytes);
  }
}

void allocate_and_free(Work&, uint32_t random) {
  void* block = nullptr;
  require(hipMalloc(&block, size_t{256} << random % 8));
  require(hipFree(block));
}

template <void* Work::Lane::* kSource>
void upload(Work& work, uint32_t random) {
  const Work::Lane& lane = work.lane(random);
  require(hipMemcpyAsync(lane.device[0], lane.*kSource, kCopyBytes, hipMemcpyHostToDevice,
                         lane.stream));
}

void fill(Work& work, uint32_t random) {
  const Work::Lane& lane = work.lane(random);
  require(hipMemsetAsync(lane.device[0], 0, kCopyBytes, lane.stream));
}

void copy_2d(Work& work, uint32_t random) {
  const Work::Lane& lane = work.lane(random);
  require(hipMemcpy2DAsync(lane.device[0], 256, lane.device[1], 256, 200, 1024,
                           hipMemcpyDeviceToDevice, lane.stream));
}

void copy_3d(Work& work, uint32_t random) {
  const Work::Lane& lane = work.lane(random);
  hipMemcpy3DParms copy{};
  copy.srcPtr = {lane.device[1], 256, 256, 32};
  copy.dstPtr = {lane.device[0], 256, 256, 32};
  copy.extent = {200, 30, 32};
  copy.kind = hipMemcpyDeviceToDevice;
  require(hipMemcpy3DAsync(&copy, lane.stream));
}

[[gnu::always_inline]] inline void launch_on(const void* kernel, Work::Lane lane) {
  std::array<void*, 4> arguments{&lane.device[0], &lane.device[1], &lane.device[2],
                                 &lane.device[3]};
  require(hipLaunchKernel(kernel, dim3(1), dim3(64), arguments.data(), 0, lane.stream));
}

void launch(Work& work, uint32_t random) { launch_on(four_pointer_kernel(), work.lane(random)); }

void malloc_and_free(Work&, uint32_t random) {
  free(used(malloc(small_size(random))));
  used(nullptr);
}

void churn(Work& work, uint32_t random) {
  void*& block = work.blocks[random % work.blocks.size()];
  free(block);
  block = malloc(small_size(random >> 10));
}

void copy_between_random_blocks(Work& work, uint32_t random) {
  const size_t half = work.blocks.size() / 2;
  const size_t side = random >> 31;
  void* to = work.blocks[random % half * 2 + side];
  void* from = work.blocks[random * 2654435761U % half * 2 + 1 - side];
  require(hipMemcpyAsync(to, from, 256, hipMemcpyDeviceToDevice, work.lanes[0].stream));
}

constexpr size_t kChunks = 1 << 16, kChunkBytes = 256;

void prepare_pipeline(Work& work) {
  prepare_lanes(work);
  work.blocks = {device_block(kChunks * kChunkBytes), nullptr};
  require(hipHostMalloc(&work.blocks[1], kChunks * kChunkBytes, 0));
}

// Chunks of one buffer, dealt to the streams in turn.
template <bool kWaitsAfterEachPass>
void upload_next_chunk(Work& work, uint32_t) {
  const size_t chunk = work.next_chunk++ % kChunks;
  const auto chunk_of = [&](void* buffer) {
    return static_cast<char*>(buffer) + chunk * kChunkBytes;
  };
  require(hipMemcpyAsync(chunk_of(work.blocks[0]), chunk_of(work.blocks[1]), kChunkBytes,
                         hipMemcpyHostToDevice, work.lane(chunk).stream));
  if (kWaitsAfterEachPass && chunk == kChunks - 1) require(hipDeviceSynchronize());
}

void overrun(Work& work, uint32_t) {
  const Work::Lane& lane = work.lanes[0];
  require(hipMemsetAsync(lane.device[0], 0, Work::kLaneBytes + 1, lane.stream));
}

void leak(Work&, uint32_t) { used(device_block(256)); }

// What a small training or simulation step does.
void mixed_step(Work& work, uint32_t random) {
  const Work::Lane& lane = work.lane(random);
  void* scratch = device_block(kCopyBytes);
  upload<&Work::Lane::pinned>(work, random);
  fill(work, random);
  for (int i = 0; i < 4; ++i) launch(work, random);
  require(hipMemcpyAsync(lane.pageable, lane.device[2], kCopyBytes, hipMemcpyDeviceToHost,
                         lane.stream));
  require(hipStreamSynchronize(lane.stream));
  require(hipFree(scratch));
}

void prepare_busy(Work& work) {
  prepare_device_blocks<10000, 4096>(work);
  require(hipDeviceSynchronize());
}

void busy_kernel_and_wait(Work& work, uint32_t random) {
  launch_busy_kernel(work.blocks[random % work.blocks.size()]);
  require(hipDeviceSynchronize());
}

// A chain of copies and kernels, in turn.
void prepare_graph(Work& work) {
  prepare_lanes(work);
  hipGraph_t graph = nullptr;
  require(hipGraphCreate(&graph, 0));
  hipGraphNode_t last = nullptr;
  for (uint32_t i = 0; i < 10000; ++i) {
    Work::Lane lane = work.lane(i / 2);
    hipGraphNode_t before = last;
    const size_t dependencies = before ? 1 : 0;
    std::array<void*, 4> arguments{&lane.device[0], &lane.device[1], &lane.device[2],
                                   &lane.device[3]};
    const hipKernelNodeParams kernel{.blockDim = dim3(64),
                                     .func = const_cast<void*>(four_pointer_kernel()),
                                     .gridDim = dim3(1),
                                     .kernelParams = arguments.data()};
    require(i % 2 == 0
                ? hipGraphAddMemcpyNode1D(&last, graph, &before, dependencies, lane.device[0],
                                          lane.pinned, kCopyBytes, hipMemcpyHostToDevice)
                : hipGraphAddKernelNode(&last, graph, &before, dependencies, &kernel));
  }
  require(hipGraphInstantiate(&work.graph, graph, nullptr, nullptr, 0));
}

void replay_graph(Work& work, uint32_t) {
  require(hipGraphLaunch(work.graph, work.lanes[0].stream));
}

struct KernelLibrary {
  std::vector<std::string> names;
  std::string bundle;
};
KernelLibrary library;

void prepare_library(Work& work) {
  namespace made = hipcheck::made;
  prepare_lanes(work);
  std::vector<std::string> arguments;
  for (uint32_t offset = 0; offset < 32; offset += 8) {
    arguments.push_back(made::argument("global_buffer", offset, 8));
  }
  std::vector<std::string> kernels;
  for (int i = 0; i < 20000; ++i) {
    library.names.push_back("_Z16elementwise_stepILi" + std::to_string(i) + "EEvPKfS1_PfS2_");
    kernels.push_back(made::kernel(library.names.back(), arguments));
  }
  library.bundle = made::bundle({made::elf({made::document(kernels)})});
}

void register_library_and_launch(Work& work, uint32_t) {
  static const struct {
    uint32_t magic = 0x48495046;
    uint32_t version = 1;
    const void* bundle = library.bundle.data();
    const void* unused = nullptr;
  } kWrapper;
  void* module = __hipRegisterFatBinary(&kWrapper);
  for (const std::string& name : library.names) {
    __hipRegisterFunction(module, &name, name.c_str(), name.c_str(), -1, nullptr, nullptr, nullptr,
                          nullptr, nullptr);
  }
  launch_on(&library.names.back(), work.lanes[0]);
}

constexpr Workload kWorkloads[] = {
    {"allocate", prepare_nothing, allocate_and_free},
    {"copy", prepare_lanes, upload<&Work::Lane::pinned>},
    {"copy-4096-paths", prepare_lanes, upload<&Work::Lane::pinned>, kManyPaths},
    {"fill", prepare_lanes, fill},
    {"pageable", prepare_lanes, upload<&Work::Lane::pageable>},
    {"copy-2d", prepare_lanes, copy_2d},
    {"copy-3d", prepare_lanes, copy_3d},
    {"launch", prepare_lanes, launch},
    {"malloc", prepare_nothing, malloc_and_free},
    {"churn", prepare_host_blocks<100000>, churn},
    {"heap", prepare_host_blocks<kMillion>, churn},
    {"million", prepare_device_blocks<kMillion, 256>, copy_between_random_blocks},
    {"pipeline", prepare_pipeline, upload_next_chunk<true>},
    {"unwaited", prepare_pipeline, upload_next_chunk<false>},
    {"overrun", prepare_lanes, overrun},
    {"leak", prepare_nothing, leak},
    {"step", prepare_lanes, mixed_step},
    {"busy", prepare_busy, busy_kernel_and_wait},
    {"graph", prepare_graph, replay_graph},
    {"library", prepare_library, register_library_and_launch},
};

}  // namespace

void require(hipError_t status) {
  if (status == hipSuccess) return;
  std::fprintf(stderr, "a HIP call failed: %s\n", hipGetErrorName(status));
  std::abort();
}

const Workload* find_workload(std::string_view name) {
  const auto* found = std::ranges::find(kWorkloads, name, &Workload::name);
  return found == std::end(kWorkloads) ? nullptr : found;
}

}  // namespace benchmark
