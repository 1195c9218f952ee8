// In ROCm 5.7 and 6.3 these calls only read, and take time in proportion to the graph.
#include "intercept/runtime/last_error.h"
#include "intercept/runtime/queries.h"

namespace hipcheck {

using hip::Handle;

CaptureState LoadedRuntime::capture_state(std::optional<uint64_t> stream) {
  constexpr int kActive = 1;
  int status = 0;
  uint64_t id = 0, count = 0;
  Handle graph = 0;
  const Handle* last = nullptr;
  if (InternalHipCalls()("hipStreamGetCaptureInfo_v2", stream.value_or(hip::kStreamPerThread),
                         &status, &id, &graph, &last, &count) != hip::kSuccess ||
      status != kActive) {
    return {};
  }
  return {graph, count == 1 && last ? *last : 0};
}

std::vector<uint64_t> LoadedRuntime::graph_nodes(uint64_t graph) {
  const InternalHipCalls own_calls;
  uint64_t count = 0;
  const auto ask = [&](Handle* nodes) {
    return own_calls("hipGraphGetNodes", graph, nodes, &count) == hip::kSuccess;
  };
  if (!ask(nullptr) || count == 0) return {};
  std::vector<Handle> nodes(count);
  return ask(nodes.data()) ? nodes : std::vector<Handle>{};
}

std::optional<GraphEdges> LoadedRuntime::graph_edges(uint64_t graph) {
  const InternalHipCalls own_calls;
  uint64_t count = 0;
  const auto ask = [&](Handle* from, Handle* to) {
    return own_calls("hipGraphGetEdges", graph, from, to, &count) == hip::kSuccess;
  };
  if (!ask(nullptr, nullptr)) return std::nullopt;
  GraphEdges edges{std::vector<Handle>(count), std::vector<Handle>(count)};
  if (count != 0 && !ask(edges.from.data(), edges.to.data())) return std::nullopt;
  return edges;
}

uint64_t LoadedRuntime::child_graph(uint64_t node) {
  Handle graph = 0;
  return InternalHipCalls()("hipGraphChildGraphNodeGetGraph", node, &graph) == hip::kSuccess ? graph
                                                                                             : 0;
}

}  // namespace hipcheck
