// Allocation and free nodes. The address is fixed when the node is made; the memory exists from a
// launch until a free.
#pragma once
#include <unordered_set>
#include <vector>

#include "validators/graphs/node_work.h"

namespace hipcheck {

// Until its first launch its block only gives bounds to the nodes that use the address.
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

// Whether this is graph memory that is freed for now, which says nothing about the next launch.
bool is_between_launches(uint64_t address);

// What one launch allocates and frees. That is recorded first, then completed or undone.
class LaunchMemory {
 public:
  // These act for check.node.
  Access allocate(Check& check, const NodeWork::Allocation& allocation);
  std::optional<Access> free(Check& check, uint64_t address);

  // Whether the block comes and goes within the launch.
  bool is_temporary(Block block) const {
    return !block->is_live() && allocated_ids_.contains(block.id());
  }
  bool is_empty() const { return allocated_ids_.empty() && freed_.empty(); }
  // Whether all blocks are as they were, so that another launch would find the same.
  bool leaves_no_trace() const;

  void complete(Check& check) const;
  // Also says why the launch was refused, if the cause lies here.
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
  Block left_over_;  // from the launch before
};

}  // namespace hipcheck
