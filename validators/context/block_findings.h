// Helpers for findings that are about a block.
#pragma once
#include <string>

#include "report/findings/block_words.h"
#include "report/findings/finding.h"
#include "report/log/log.h"
#include "validators/context/check.h"
#include "validators/registry/registry.h"

namespace hipcheck {

inline std::string describe(const BlockRecord& block) {
  return describe_block(block, text_of(block.name));
}

inline std::string locate(uint64_t address, const BlockRecord& block) {
  return locate(address, block.base, block.size, describe(block));
}

// A pointer or handle argument and its block, which may be empty.
struct BlockArgument {
  const char* name;
  uint64_t address;
  Block block;
};

// Reports the finding that `describe` fills in, adding the argument's offset in its block and the
// block's allocation and free stacks. `other` is as in Check::report.
void report_on_block(Check& check, Rule rule, Severity severity, const BlockArgument& argument,
                     Describe describe, StackId other = 0);

inline void report_on_block(Check& check, Rule rule, const BlockArgument& argument,
                            Describe describe) {
  report_on_block(check, rule, default_severity(rule), argument, describe);
}

// Adds where the block was freed, if it was, and where it was allocated.
inline void add_provenance(Finding& finding, const BlockRecord& block) {
  if (block.freed_at) finding.related.push_back({end_of(block), block.freed_by, block.freed_at});
  if (block.allocated_at) {
    finding.related.push_back({beginning_of(block), block.allocated_by, block.allocated_at});
  }
}

}  // namespace hipcheck
