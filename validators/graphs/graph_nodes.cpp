#include "validators/graphs/graph_nodes.h"

#include <unordered_map>
#include <unordered_set>

namespace hipcheck {
namespace {

// A node without an entry is treated as doing no work.
class Nodes {
 public:
  struct Entry {
    uint64_t graph = 0;
    SharedWork work;
  };

  Entry find(uint64_t node) {
    const std::lock_guard hold(lock_);
    const auto found = nodes_.find(node);
    return found == nodes_.end() ? Entry{} : found->second;
  }

  void put(uint64_t node, Entry entry) {
    const std::lock_guard hold(lock_);
    by_graph_[entry.graph].insert(node);
    nodes_[node] = std::move(entry);
  }

  Entry take(uint64_t node) {
    const std::lock_guard hold(lock_);
    auto taken = nodes_.extract(node);
    if (!taken) return {};
    if (const auto graph = by_graph_.find(taken.mapped().graph); graph != by_graph_.end()) {
      graph->second.erase(node);
    }
    return std::move(taken.mapped());
  }

  std::unordered_set<uint64_t> take_nodes_of(uint64_t graph) {
    const std::lock_guard hold(lock_);
    auto taken = by_graph_.extract(graph);
    return taken ? std::move(taken.mapped()) : std::unordered_set<uint64_t>{};
  }

 private:
  SpinLock lock_;
  std::unordered_map<uint64_t, Entry> nodes_;
  std::unordered_map<uint64_t, std::unordered_set<uint64_t>> by_graph_;
};

Nodes& nodes() { return per_process<Nodes>(); }

const ChildGraph* child_of(const SharedWork& work) {
  return work ? work->as<ChildGraph>() : nullptr;
}

// The runtime gives the node a copy of a child graph.
void put_node(Check& check, uint64_t graph, uint64_t node, SharedWork work) {
  if (const ChildGraph* given = child_of(work)) {
    const uint64_t copy = check.runtime.child_graph(node);
    if (copy == 0) return;
    clone_nodes(check, given->graph, copy);
    work = std::make_shared<NodeWork>(NodeWork{work->origin, ChildGraph{copy}});
  }
  nodes().put(node, {graph, std::move(work)});
}

// A topological sort: Kahn's algorithm with a FIFO queue.
struct SortedGraph {
  SortedGraph(RuntimeQueries& runtime, uint64_t graph) : handles(runtime.graph_nodes(graph)) {
    std::unordered_map<uint64_t, uint32_t> number_of;
    for (const uint64_t node : handles) number_of.emplace(node, number_of.size());
    dependents.resize(handles.size());
    std::vector<uint32_t> unmet(handles.size());
    const auto edges = runtime.graph_edges(graph);
    if (!edges) return;
    for (size_t i = 0; i < edges->from.size(); ++i) {
      const uint64_t from = edges->from[i], to = edges->to[i];
      if (!number_of.contains(from) || !number_of.contains(to)) continue;
      dependents[number_of[from]].push_back(number_of[to]);
      ++unmet[number_of[to]];
    }
    for (uint32_t number = 0; number < handles.size(); ++number) {
      if (unmet[number] == 0) order.push_back(number);
    }
    for (size_t next = 0; next < order.size(); ++next) {
      for (const uint32_t dependent : dependents[order[next]]) {
        if (--unmet[dependent] == 0) order.push_back(dependent);
      }
    }
  }

  std::vector<uint64_t> handles;
  std::vector<std::vector<uint32_t>> dependents;
  std::vector<uint32_t> order;
};

void append_step(std::vector<Step>& steps, Step step, const std::vector<uint32_t>& dependencies) {
  for (const uint32_t index : dependencies) step.follows.push_back(steps.size() - index);
  steps.push_back(std::move(step));
}

// The step that opens the graph is the last in `steps`.
void append_graph(RuntimeQueries& runtime, uint64_t graph, std::vector<Step>& steps) {
  const auto opening = static_cast<uint32_t>(steps.size() - 1);
  const SortedGraph sorted(runtime, graph);
  std::vector<std::vector<uint32_t>> dependencies(sorted.handles.size());
  std::vector<uint32_t> leaves;
  for (const uint32_t number : sorted.order) {
    if (dependencies[number].empty()) dependencies[number].push_back(opening);
    const uint64_t node = sorted.handles[number];
    const SharedWork work = nodes().find(node).work;
    append_step(steps, {node, work}, dependencies[number]);
    if (const ChildGraph* child = child_of(work)) append_graph(runtime, child->graph, steps);
    const auto last = static_cast<uint32_t>(steps.size() - 1);
    for (const uint32_t next : sorted.dependents[number]) dependencies[next].push_back(last);
    if (sorted.dependents[number].empty()) leaves.push_back(last);
  }
  if (leaves.empty()) leaves.push_back(opening);
  append_step(steps, {}, leaves);
  steps[opening].span = steps.size() - opening;
}

}  // namespace

bool is_known_node(uint64_t node) { return nodes().find(node).work != nullptr; }

void add_node(Check& check, uint64_t graph, uint64_t node, NodeWork work) {
  put_node(check, graph, node, std::make_shared<NodeWork>(std::move(work)));
}

void set_node(Check& check, uint64_t node, NodeWork work) {
  const uint64_t graph = nodes().find(node).graph;
  if (graph != 0) add_node(check, graph, node, std::move(work));
}

void add_recorded_event(Check& check, uint64_t graph, uint64_t node, uint64_t event) {
  const SharedWork before = nodes().find(node).work;
  auto work = std::make_shared<NodeWork>(before ? *before : NodeWork{check.origin});
  work->recorded_events.push_back(event);
  nodes().put(node, {graph, std::move(work)});
}

// A clone lists its nodes in the original's order. hipGraphNodeFindInClone would take quadratic
// time.
void clone_nodes(Check& check, uint64_t original, uint64_t clone) {
  if (original == clone) return;
  forget_graph(clone);
  const std::vector<uint64_t> from = check.runtime.graph_nodes(original);
  const std::vector<uint64_t> to = check.runtime.graph_nodes(clone);
  if (from.size() != to.size()) return;
  for (size_t i = 0; i < from.size(); ++i) {
    if (SharedWork work = nodes().find(from[i]).work)
      put_node(check, clone, to[i], std::move(work));
  }
}

void forget_graph(uint64_t graph) {
  for (const uint64_t node : nodes().take_nodes_of(graph)) {
    const SharedWork work = nodes().take(node).work;
    if (const ChildGraph* child = child_of(work)) forget_graph(child->graph);
  }
}

void destroy_node(uint64_t node, FunctionRef<bool()> forward) {
  Nodes::Entry entry = nodes().take(node);
  if (const ChildGraph* child = child_of(entry.work)) forget_graph(child->graph);
  if (!forward() && entry.work) nodes().put(node, std::move(entry));
}

std::vector<Step> steps_of(Check& check, uint64_t graph) {
  std::vector<Step> steps(1);
  append_graph(check.runtime, graph, steps);
  return steps;
}

}  // namespace hipcheck
