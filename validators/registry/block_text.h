// The registry's blocks as findings tell of them.
#pragma once
#include <string>

#include "report/findings/block_words.h"
#include "report/findings/finding.h"
#include "report/log/log.h"

namespace hipcheck {

inline std::string describe(const BlockRecord& block) {
  return describe_block(block, text_of(block.name));
}

inline std::string locate(uint64_t address, const BlockRecord& block) {
  return locate(address, block.base, block.size, describe(block));
}

// Adds where the block was freed, if it was, and where it was allocated.
inline void add_provenance(Finding& finding, const BlockRecord& block) {
  if (block.freed_at) finding.related.push_back({end_of(block), block.freed_by, block.freed_at});
  if (block.allocated_at) {
    finding.related.push_back({beginning_of(block), block.allocated_by, block.allocated_at});
  }
}

}  // namespace hipcheck
