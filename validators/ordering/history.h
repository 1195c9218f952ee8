#pragma once
#include <array>
#include <memory>
#include <optional>

#include "validators/ordering/race_search.h"
#include "validators/registry/block_state.h"

namespace hipcheck {

class AccessIndex;

// The accesses to one block that the host has not waited for. An access supersedes an equal one
// that happens before it, since whatever races with the earlier one also races with the later.
class History {
 public:
  History();
  ~History();

  // Finds the races of the search's access, and then records it.
  Replaced add(RaceSearch& search);
  // A shortcut for loops. If `access` repeats one that is kept, and nothing from another stream is
  // kept, there can be no race: it records the access and returns true. Otherwise it does nothing.
  bool renew(const AccessRecord& access, Replaced& replaced) {
    if (index_) return false;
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
  // For work that the runtime refused.
  void retract(const AccessRecord& access, const Replaced& replaced);
  // Any one access of those wanted that the host has not waited for.
  std::optional<AccessRecord> unfinished(FunctionRef<bool(const AccessRecord&)> is_wanted);
  void clear();

 private:
  AccessRecord* find(FunctionRef<bool(const AccessRecord&)> is_wanted);

  std::unique_ptr<AccessIndex> index_;  // replaces `few_` once those are not enough
  std::array<AccessRecord, 2> few_{};
};

// The histories of the first few thousand blocks are likely to be in the cache already.
inline void prefetch_history(Block block) {
  constexpr BlockId kCached = 4096;
  if (block.id() < kCached) return;
  const auto* history = reinterpret_cast<const char*>(&BlockStateEntry<History>::of(block));
  __builtin_prefetch(history, 1);
  __builtin_prefetch(history + sizeof(History) - 1, 1);
}

// Gives back the memory of a released block's history.
void forget_history(Block block);

// Some wanted access to the block that the host has not waited for.
std::optional<AccessRecord> unfinished_access(Block block,
                                              FunctionRef<bool(const AccessRecord&)> is_wanted);

// Whether a copy or fill on another device's stream may still write to it.
bool has_pending_peer_write(Block block);

}  // namespace hipcheck
