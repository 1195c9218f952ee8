#include "validators/graphs/executable.h"

#include <optional>
#include <unordered_map>
#include <utility>

#include "validators/graphs/replay.h"
#include "validators/registry/block_state.h"

namespace hipcheck {
namespace {

struct Executable {
  std::vector<Step> steps;
  std::unordered_map<uint64_t, uint32_t> step_of_node;
  std::optional<Replay> replay;  // made at the first launch after a change
  // HIP runs one launch of an executable graph at a time.
  VectorClock last_launch;

  // Finds a step in order to change it, and so discards the cached replay.
  Step* find(uint64_t node) {
    const auto found = step_of_node.find(node);
    if (found == step_of_node.end()) return nullptr;
    replay.reset();
    return &steps[found->second];
  }
};

// Not a spin lock: launches are checked under it, which may query the runtime or read symbols.
struct ExecutableSlot {
  std::mutex lock;
  std::unique_ptr<Executable> executable;
};

void replace(Block block, std::unique_ptr<Executable> executable) {
  auto& slot = state_of<ExecutableSlot>(block);
  const std::lock_guard hold(slot.lock);
  slot.executable.swap(executable);
}

void with_executable(Block block, FunctionRef<void(Executable&)> kind) {
  auto& slot = state_of<ExecutableSlot>(block);
  const std::lock_guard hold(slot.lock);
  if (slot.executable) kind(*slot.executable);
}

// Replaces the work of the graph at `opening` with that of `from`, keeping the node handles.
void update(Step& opening, std::vector<Step> from) {
  const std::span own(&opening, opening.span);
  for (size_t i = 1; i < own.size(); ++i) {
    if (own.size() == from.size()) {
      own[i] = {own[i].node, std::move(from[i].work), std::move(from[i].follows), from[i].span,
                own[i].enabled};
    } else {
      own[i].work = nullptr;  // the runtime has paired the nodes in some other way
    }
  }
}

}  // namespace

void add_executable(Check& check, uint64_t handle, uint64_t graph) {
  const Block block =
      registry().add(check.thread, check.origin,
                     {.kind = BlockKind::kGraphExec, .base = handle, .device = check.device()});
  auto executable = std::make_unique<Executable>();
  executable->steps = steps_of(check, graph);
  for (uint32_t i = 0; i < executable->steps.size(); ++i) {
    if (const uint64_t node = executable->steps[i].node) executable->step_of_node[node] = i;
  }
  replace(block, std::move(executable));
}

void update_executable(Check& check, Block executable, uint64_t graph) {
  std::vector<Step> steps = steps_of(check, graph);
  with_executable(executable, [&](Executable& own) {
    own.replay.reset();
    update(own.steps.front(), std::move(steps));
  });
}

void set_executable_node(Check& check, Block executable, uint64_t node, NodeWork work) {
  const auto* child = work.as<ChildGraph>();
  std::vector<Step> steps = child ? steps_of(check, child->graph) : std::vector<Step>{};
  with_executable(executable, [&](Executable& own) {
    Step* step = own.find(node);
    if (step && child) {
      update(*step, std::move(steps));
    } else if (step) {
      // Setting a kernel node's parameters keeps the events that were captured with it.
      if (work.as<KernelWork>() && step->work) work.recorded_events = step->work->recorded_events;
      step->work = std::make_shared<NodeWork>(std::move(work));
    }
  });
}

void enable_node(Block executable, uint64_t node, bool enabled) {
  with_executable(executable, [&](Executable& own) {
    if (Step* step = own.find(node)) step->enabled = enabled;
  });
}

void forget_executable(Block executable) { replace(executable, nullptr); }

void launch_executable(Check& check, Block executable, Stream& stream,
                       FunctionRef<bool()> forward) {
  LaunchMemory memory;
  with_executable(executable, [&](Executable& own) {
    if (!own.replay) own.replay.emplace(own.steps);
    own.replay->enqueue(check, stream, memory, own.last_launch);
  });
  if (forward()) return memory.complete(check);
  with_executable(executable, [&](Executable& own) {
    if (own.replay) own.replay->retract();
    memory.undo(check);
  });
}

}  // namespace hipcheck
