// Graphs keep their nodes and edges, since hipcheck asks for those.
#include <algorithm>
#include <vector>

#include "tests/benchmarks/null_runtime/stubs.h"

namespace null_hip {

struct Graph {
  std::vector<void*> nodes, from, to;
};

}  // namespace null_hip

using null_hip::Graph;

extern "C" int hipGraphCreate(Graph** graph) {
  *graph = new Graph;
  return 0;
}

extern "C" int hipGraphDestroy(Graph* graph) {
  delete graph;
  return 0;
}

#define ADDS_NODE(name)                                                               \
  extern "C" int name(void** node, Graph* graph, void** dependencies, size_t count) { \
    *node = graph->nodes.emplace_back(null_hip::new_handle());                        \
    graph->from.insert(graph->from.end(), dependencies, dependencies + count);        \
    graph->to.resize(graph->from.size(), *node);                                      \
    return 0;                                                                         \
  }

ADDS_NODE(hipGraphAddKernelNode)
ADDS_NODE(hipGraphAddMemcpyNode1D)
ADDS_NODE(hipGraphAddMemsetNode)
ADDS_NODE(hipGraphAddBatchMemOpNode)

extern "C" int hipGraphGetNodes(Graph* graph, void** nodes, size_t* count) {
  *count = graph->nodes.size();
  if (nodes) std::ranges::copy(graph->nodes, nodes);
  return 0;
}

extern "C" int hipGraphGetEdges(Graph* graph, void** from, void** to, size_t* count) {
  *count = graph->from.size();
  if (from) std::ranges::copy(graph->from, from);
  if (to) std::ranges::copy(graph->to, to);
  return 0;
}
