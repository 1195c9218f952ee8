// Work on a stream, and the races that it enters.
#pragma once
#include <optional>
#include <span>
#include <string>

#include "validators/call/check.h"
#include "validators/ordering/history.h"

namespace hipcheck {

inline Ordering& ordering() { return per_process<Ordering>(); }

// What one piece of work does to one block. An array's region is in a packed layout of its own.
struct Touch {
  Block block;
  Region region;
  Use use;
  const char* name;           // what the caller knows it as
  mutable Replaced replaced;  // in the history, to be put back if the work is retracted
};

struct Histories {
  SegmentedArray<History> by_block;
};

// The first few thousand are likely to be in the cache.
inline void prefetch_history(Block block) {
  constexpr BlockId kCached = 4096;
  if (block.id() < kCached) return;
  const auto* history =
      reinterpret_cast<const char*>(&per_process<Histories>().by_block[block.id()]);
  __builtin_prefetch(history, 1);
  __builtin_prefetch(history + sizeof(History) - 1, 1);
}

// Enqueues one piece of work, records what it touches, and reports what that races with.
Epoch enqueue_work(Check& check, Stream& stream, std::span<const Touch> touches);
// For work that the runtime then turned down.
void retract_work(std::span<const Touch> touches, Epoch epoch);

// Some access to the block that the host has not waited for.
std::optional<Access> unfinished_access(Block block);
// Whether a copy or fill on another device's stream may still write to it.
bool is_written_from_afar(Block block);

// "the null stream of GPU 0", "non-blocking stream 0x5591c0"
std::string describe(const Stream& stream);

}  // namespace hipcheck
