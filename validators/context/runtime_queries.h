// Queries to the HIP runtime, for slow paths only. They preserve its last error.
#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "validators/code/kernel.h"
#include "validators/context/hip_versions.h"

namespace hipcheck {

enum class DeviceAttribute : uint8_t {
  kPageableMemoryAccess,
  kMaxArray1DWidth,
  kMaxArray2DWidth,
  kMaxArray2DHeight,
  kMaxArray3DWidth,
  kMaxArray3DHeight,
  kMaxArray3DDepth,
  kTextureAlignment,
  kTexturePitchAlignment,
  kMaxPitch,
  kMaxThreadsPerBlock,
  kMaxSharedBytesPerBlock,
  kMaxSharedBytesPerMultiprocessor,
  kVirtualMemory,
};

// Zeros unless the stream is capturing.
struct CaptureState {
  uint64_t graph = 0;
  uint64_t last_node = 0;  // 0 unless the next node will have exactly one dependency
};

struct GraphEdges {
  std::vector<uint64_t> from;
  std::vector<uint64_t> to;
};

class RuntimeQueries {
 public:
  // 100 x major + minor: the oldest release that has all of this runtime's exports.
  virtual int version() = 0;
  bool has(HipChange change) { return version() >= static_cast<int>(change); }
  virtual int current_device() = 0;
  virtual int device_count() = 0;
  virtual std::optional<int> attribute(int device, DeviceAttribute attribute) = 0;
  // Also true of memory that hipcheck never saw, such as what was allocated through HSA.
  virtual bool knows_memory(uint64_t address) = 0;

  virtual KernelLimits kernel_limits(uint64_t function, bool is_stub, int device) = 0;

  // Without a handle, queries the calling thread's per-thread stream.
  virtual CaptureState capture_state(std::optional<uint64_t> stream) = 0;
  virtual std::vector<uint64_t> graph_nodes(uint64_t graph) = 0;
  virtual std::optional<GraphEdges> graph_edges(uint64_t graph) = 0;
  virtual uint64_t child_graph(uint64_t node) = 0;

 protected:
  ~RuntimeQueries() = default;
};

}  // namespace hipcheck
