// Implements RuntimeQueries by calling the checked runtime.
#pragma once
#include "validators/context/runtime_queries.h"

namespace hipcheck {

class LoadedRuntime final : public RuntimeQueries {
 public:
  int version() override;
  int current_device() override;
  int device_count() override;
  std::optional<int> attribute(int device, DeviceAttribute attribute) override;
  bool knows_memory(uint64_t address) override;
  KernelLimits kernel_limits(uint64_t function, bool is_stub, int device) override;
  CaptureState capture_state(std::optional<uint64_t> stream) override;
  std::vector<uint64_t> graph_nodes(uint64_t graph) override;
  std::optional<GraphEdges> graph_edges(uint64_t graph) override;
  uint64_t child_graph(uint64_t node) override;
};

extern constinit LoadedRuntime loaded_runtime;

}  // namespace hipcheck
