// Allocation and free nodes. The address is fixed when the node is created; the memory exists from
// a launch until a free.
#pragma once
#include <unordered_set>
#include <vector>

#include "validators/graphs/node_work.h"

namespace hipcheck {

// The memory of an allocation node. Before the first launch, its block serves only to check the
// bounds of other nodes.
class GraphAllocation {
 public:
  GraphAllocation(Check& check, const NewBlock& memory);
  GraphAllocation(const GraphAllocation&) = delete;
  GraphAllocation& operator=(const GraphAllocation&) = delete;
  ~GraphAllocation();

 private:
  friend class LaunchMemory;

  Block live_block() const;

  NewBlock memory_;
  BlockRef block_;
  bool launched_ = false;
};

NodeWork work_of_allocation(Check& check, uint64_t address, uint64_t size, int device);
NodeWork work_of_free(Check& check, uint64_t address);

// Whether `address` is graph memory that is freed now, but that a launch may allocate again.
bool is_between_launches(uint64_t address);

// What one launch allocates and frees. That is recorded first, then completed or undone.
class LaunchMemory {
 public:
  // Both attribute the operation to check.node.
  Access allocate(Check& check, const NodeWork::Allocation& allocation);
  std::optional<Access> free(Check& check, uint64_t address);

  // Whether this launch both allocates and frees the block.
  bool is_temporary(Block block) const {
    return !block->is_live() && allocated_ids_.contains(block.id());
  }
  bool is_empty() const { return allocated_ids_.empty() && freed_.empty(); }
  // Whether the launch frees exactly what it allocates, so that the next starts in the same state.
  bool frees_all_it_allocates() const;

  void complete(Check& check) const;
  // Also reports memory left from the previous launch, which makes the runtime refuse this one.
  void undo(Check& check) const;

 private:
  struct Allocated {
    NodeWork::Allocation allocation;
    bool was_freed = false;  // since an earlier launch
    Origin last_free;
  };

  void explain_refusal(Check& check) const;

  std::vector<Allocated> allocated_;
  std::unordered_set<BlockId> allocated_ids_;
  std::vector<Block> freed_;
  Block left_over_;  // still allocated from the previous launch
};

}  // namespace hipcheck
