// The work of each node, by the runtime's handle. Edges are not kept: the runtime is asked for them
// when a graph is instantiated, so no call that changes them can be missed.
#pragma once
#include <memory>
#include <vector>

#include "validators/graphs/node_work.h"

namespace hipcheck {

using SharedWork = std::shared_ptr<const NodeWork>;

bool is_known_node(uint64_t node);

// Call these after the HIP call has succeeded. A ChildGraph names the graph that was passed in.
void add_node(Check& check, uint64_t graph, uint64_t node, NodeWork work);
void set_node(Check& check, uint64_t node, NodeWork work);
void add_recorded_event(Check& check, uint64_t graph, uint64_t node, uint64_t event);
void clone_nodes(Check& check, uint64_t original, uint64_t clone);

// These forget the nodes before the HIP call, since another thread may reuse the handles at once.
void forget_graph(uint64_t graph);
void destroy_node(uint64_t node, FunctionRef<bool()> forward);

// One node of an executable graph.
struct Step {
  uint64_t node = 0;
  SharedWork work;
  std::vector<uint32_t> follows;  // how many steps back each of its dependencies is
  uint32_t span = 1;              // if it opens a graph: that graph's step count, ends included
  bool enabled = true;

  const NodeWork* active_work() const { return enabled ? work.get() : nullptr; }
};

// The graph's nodes in the topological order that the runtime uses to pair nodes in an update.
// Child graphs are spliced in. Each graph lies between an opening and a closing step.
std::vector<Step> steps_of(Check& check, uint64_t graph);

}  // namespace hipcheck
