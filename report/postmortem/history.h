// What a log holds besides findings: allocations, the last calls, and memory over time.
#pragma once
#include <string>
#include <vector>

#include "report/findings/resolved.h"

namespace hipcheck {

struct Allocation {
  uint64_t base = 0;
  uint64_t size = 0;
  std::string description;  // "a 1,024-byte device allocation on GPU 0"
  bool live = false;
  std::vector<RelatedStack> places;  // where it was allocated and, unless live, freed
};

// The allocations of one stack, as far as the log still has them.
struct AllocationSite {
  RelatedStack place;
  std::string kind;
  uint64_t live_blocks = 0;
  uint64_t live_bytes = 0;
  uint64_t freed_blocks = 0;
  uint64_t freed_bytes = 0;
};

struct RecentCall {
  std::string text;  // "hipMemcpy 64 bytes from 0x1000 to 0x2000"
  bool returned = false;
  Stack stack;
};

struct ThreadHistory {
  int32_t tid = 0;
  std::vector<RecentCall> calls;  // oldest first
};

struct MemoryInterval {
  uint64_t start_ms = 0;
  int64_t highest = 0;
  int64_t at_end = 0;
};

struct LoggedHistory {
  uint64_t live_blocks = 0;
  uint64_t live_bytes = 0;
  std::vector<AllocationSite> sites;       // most live bytes first
  std::vector<Allocation> recently_freed;  // latest first
  std::vector<ThreadHistory> threads;      // those still inside a call come first
  uint64_t interval_ms = 0;
  std::vector<MemoryInterval> memory;
};

// Only a run that did not finish gets its last calls and its recently freed blocks.
LoggedHistory read_history(const LogView& log, Symboliser& symboliser);

// Whether the record describes a live or freed address range, rather than a handle or nothing.
bool is_address_range(const BlockRecord& block);

Allocation describe_allocation(const BlockRecord& block, const LogView& log,
                               Symboliser& symboliser);

std::vector<ThreadHistory> read_threads(const LogView& log, Symboliser& symboliser, size_t most);

}  // namespace hipcheck
