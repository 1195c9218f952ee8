// The memory that a launch of one executable graph touches. It is worked out at the first launch,
// and again only once a node or one of its blocks has changed.
#pragma once
#include <span>
#include <vector>

#include "validators/graphs/branches.h"
#include "validators/graphs/graph_memory.h"

namespace hipcheck {

// Where a node stands to those that wait for work outside the graph, and those that signal to it.
enum class Phase : uint8_t { kBeforeWaits, kBeforeSignals, kLast };

// The touches of the nodes of one phase that were made at one place.
struct Batch {
  Phase phase;
  Origin node;
  std::vector<Access> accesses;
  Epoch epoch;  // of the latest launch
};

class Footprint {
 public:
  explicit Footprint(std::vector<Phase> phases) : phases_(std::move(phases)) {}

  // Checks that the nodes' memory is there, and lets them allocate and free.
  void check(Check& check, std::span<const Step> steps, LaunchMemory& memory);
  // After a launch that did not happen.
  void forget() { is_current_ = false; }

  template <class Visit>
  void for_each_batch(Visit visit) {
    for (Batch& batch : settled_) visit(batch);
    for (Batch& batch : unsettled_) visit(batch);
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
  std::vector<Batch> batches_of(std::span<const Step> steps,
                                std::span<const StepAccess> accesses) const;

  std::vector<Phase> phases_;  // by step
  bool is_current_ = false;
  bool has_checked_races_ = false;
  bool may_signal_ = false;
  std::vector<Watched> watched_;
  std::vector<Batch> settled_;
  // Steps whose memory the watched blocks do not vouch for, such as pageable or freed memory.
  std::vector<uint32_t> unsettled_steps_;
  std::vector<Batch> unsettled_;
  std::vector<Access> step_accesses_;
  std::vector<Block> step_blocks_;
};

}  // namespace hipcheck
