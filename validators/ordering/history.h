#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "report/log/records.h"
#include "validators/geometry/region.h"
#include "validators/ordering/access.h"
#include "validators/ordering/ordering.h"
#include "validators/registry/block_state.h"

namespace hipcheck {

inline bool repeats(const AccessRecord& later, const AccessRecord& earlier) {
  return later.epoch.stream == earlier.epoch.stream && later.use == earlier.use &&
         later.region == earlier.region;
}

struct Conflict {
  AccessRecord earlier;
  uint64_t shared_byte;
  Wait order;  // none, or incidental
};

// The accesses to one block that the host has not waited for. Of equal accesses
// on one stream only the latest is kept, since whatever races with an earlier one races with it.
class History {
 public:
  History();
  ~History();
  static constexpr size_t kAccessesKeptPerStream = 512;
  static constexpr size_t kMaxConflicts = 64;

  // Records `access`, the current work of the locked `stream`, and appends what it races with.

  Replaced add(const AccessRecord& access, const Stream& stream, const Ordering& ordering,
               std::vector<Conflict>& conflicts);
  // Does the same and returns true if `access` repeats one that is kept, and all that are kept
  // belong to its stream, so that there is nothing to compare. Otherwise it does nothing.
  bool renew(const AccessRecord& access, Replaced& replaced) {
    if (lanes_) return false;
    auto& [first, second] = few_;
    const bool is_first = repeats(access, first);
    if (!is_first && !repeats(access, second)) return false;
    const Epoch other = (is_first ? second : first).epoch;
    if (other.tick != 0 && other.stream != access.epoch.stream) return false;
    AccessRecord& kept = is_first ? first : second;
    replaced = Replaced(kept);
    kept.epoch.tick = access.epoch.tick;
    kept.stack = access.stack;
    kept.api = access.api;
    return true;
  }
  // For work that the runtime turned down.
  void retract(const AccessRecord& access, const Replaced& replaced);
  // Any one access of those wanted that the host has not waited for.
  std::optional<AccessRecord> unfinished(const Ordering& ordering,
                                         FunctionRef<bool(const AccessRecord&)> is_wanted);

 private:
  class Lanes;

  std::unique_ptr<Lanes> lanes_;  // replaces `few_` once those are not enough
  std::array<AccessRecord, 2> few_{};
};

// The first few thousand are likely to be in the cache.
inline void prefetch_history(Block block) {
  constexpr BlockId kCached = 4096;
  if (block.id() < kCached) return;
  const auto* history = reinterpret_cast<const char*>(&BlockStateEntry<History>::of(block));
  __builtin_prefetch(history, 1);
  __builtin_prefetch(history + sizeof(History) - 1, 1);
}

// Some access to the block that the host has not waited for.
std::optional<AccessRecord> unfinished_access(Block block);

// Whether a copy or fill on another device's stream may still write to it.
bool has_pending_peer_write(Block block);

}  // namespace hipcheck
