// The work of each node, by the runtime's handle. Edges are not kept: the runtime is asked for them
// when a graph is instantiated, so no call that changes them can be missed.
#pragma once
#include <memory>
#include <vector>

#include "validators/graphs/node_work.h"

namespace hipcheck {

using SharedWork = std::shared_ptr<const NodeWork>;

bool is_known_node(uint64_t node);

// These follow a call that succeeded. A ChildGraph names the graph that was passed in.
void add_node(Check& check, uint64_t graph, uint64_t node, NodeWork work);
void set_node(Check& check, uint64_t node, NodeWork work);
void add_recorded_event(Check& check, uint64_t graph, uint64_t node, uint64_t event);
void clone_nodes(Check& check, uint64_t original, uint64_t clone);

// These precede the call, since another thread may be given the handles at once.
void forget_graph(uint64_t graph);
void destroy_node(uint64_t node, FunctionRef<bool()> forward);

// One node of an executable graph.
struct Step {
  uint64_t node = 0;
  SharedWork work;
  std::vector<uint32_t> follows;  // how many steps back each of its dependencies is
  uint32_t span = 1;              // the steps of the graph that it opens, if it does
  bool enabled = true;

  const NodeWork* active_work() const { return enabled ? work.get() : nullptr; }
};

// In the order by which the runtime pairs the nodes of two graphs, dependencies first. Child graphs
// are spliced in. Each graph lies between a step that opens it and one that closes it.
std::vector<Step> steps_of(Check& check, uint64_t graph);

}  // namespace hipcheck
