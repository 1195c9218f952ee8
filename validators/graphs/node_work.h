// What a node does each time that its graph is launched.
#pragma once
#include <memory>
#include <variant>
#include <vector>

#include "validators/context/check.h"
#include "validators/geometry/transfer.h"
#include "validators/ordering/stream_values.h"
#include "validators/ordering/unseen_order.h"
#include "validators/registry/registry.h"

namespace hipcheck {

class GraphAllocation;

struct KernelWork {
  Launch launch;
  int device;
};

struct FreeWork {
  uint64_t address;
};

struct HostWork {
  uint64_t function;
  uint64_t data;

  auto operator<=>(const HostWork&) const = default;
};

struct EventWait {
  uint64_t event;
};

// The node's own copy of a graph.
struct ChildGraph {
  uint64_t graph;
};

struct NodeWork {
  using Allocation = std::shared_ptr<GraphAllocation>;
  using Values = std::vector<ValueOperation>;

  // A pointer, and the block that it pointed into when the node was created.
  struct Pointer {
    const char* name;
    uint64_t address;
    BlockRef block;
  };

  Origin origin;  // the call that made the node, or last set it
  // HiddenSync stands for an external semaphore's signal or wait.
  std::variant<std::monostate, Transfer, KernelWork, Allocation, FreeWork, HostWork, EventWait,
               Values, HiddenSync, ChildGraph>
      action;
  std::vector<Pointer> pointers;
  std::vector<uint64_t> recorded_events;

  template <class Action>
  const Action* as() const {
    return std::get_if<Action>(&action);
  }
};

// Checks the transfer. A faulty one yields empty work, so that launches do not report it again.
NodeWork work_of_transfer(Check& check, Transfer transfer);
NodeWork work_of_kernel(const Check& check, Launch launch, int device);

// Reports pointers whose block was freed, and whose address has since found another owner.
void check_replaced_blocks(Check& check, const NodeWork& work);

}  // namespace hipcheck
