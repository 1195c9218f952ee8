// The memory that a launch of one executable graph accesses. It is computed at the first launch,
// and again only after a node or one of its blocks has changed.
#pragma once
#include <span>
#include <vector>

#include "validators/graphs/branches.h"
#include "validators/graphs/graph_memory.h"

namespace hipcheck {

// A node's position relative to the graph's external waits and signals. See phases_of in
// replay.cpp.
enum class Phase : uint8_t { kBeforeWaits, kBeforeSignals, kLast };

// The accesses of all nodes that share a phase and a creation stack.
struct AccessBatch {
  Phase phase;
  Origin node;
  std::vector<Access> accesses;
  Epoch epoch;  // of the latest launch
};

class Footprint {
 public:
  explicit Footprint(std::vector<Phase> phases) : phases_(std::move(phases)) {}

  // Checks the nodes' memory, and applies their allocations and frees to `memory`.
  void check(Check& check, std::span<const Step> steps, LaunchMemory& memory);
  // Forces a full check next time. Call after a launch that failed.
  void forget() { is_current_ = false; }

  template <class Visit>
  void for_each_batch(Visit visit) {
    for (AccessBatch& batch : settled_) visit(batch);
    for (AccessBatch& batch : unsettled_) visit(batch);
  }
  // Whether a copy could set a flag that the host polls.
  bool may_signal() const { return may_signal_; }

 private:
  struct Watched {
    const BlockRecord* record;
    uint64_t serial;
    uint16_t flags;

    bool is_unchanged() const {
      return record->serial == serial && record->is_live() &&
             record->flags.load(std::memory_order_relaxed) == flags;
    }
  };

  void check_all(Check& check, std::span<const Step> steps, LaunchMemory& memory);
  bool check_step(Check& check, const NodeWork& work, LaunchMemory& memory);
  std::vector<AccessBatch> batches_of(std::span<const Step> steps,
                                      std::span<const StepAccess> accesses) const;

  std::vector<Phase> phases_;  // by step
  bool is_current_ = false;
  bool has_checked_races_ = false;
  bool may_signal_ = false;
  std::vector<Watched> watched_;
  std::vector<AccessBatch> settled_;
  // Steps rechecked at every launch, because watched_ cannot tell when their memory changes.
  // Pageable and freed memory are examples.
  std::vector<uint32_t> unsettled_steps_;
  std::vector<AccessBatch> unsettled_;
  std::vector<Access> step_accesses_;
  std::vector<Block> step_blocks_;
};

}  // namespace hipcheck
