// Ranges of HIP memory that the program has marked read-only.
#pragma once
#include <optional>

#include "validators/geometry/region.h"
#include "validators/registry/origin.h"
#include "validators/registry/registry.h"

namespace hipcheck {

struct ReadOnlyMark {
  uint64_t begin;
  uint64_t end;
  BlockId block;
  Origin origin;
};

// Both clip the range to the end of `block`, which must contain `address`.
void mark_read_only(Block block, uint64_t address, uint64_t bytes, const Origin& origin);
void mark_writable(Block block, uint64_t address, uint64_t bytes);

// The first mark that `written` touches.
std::optional<ReadOnlyMark> find_read_only(Block block, const Region& written);

}  // namespace hipcheck
