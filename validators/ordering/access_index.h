#pragma once
#include <vector>

#include "validators/ordering/sorted_run.h"

namespace hipcheck {

// Many accesses to one block, from all streams, in a log-structured merge tree: a short list of
// the latest, and sorted runs that are merged as they grow. Adding one takes logarithmic time.
class AccessIndex {
 public:
  // At least this many of the latest accesses are kept.
  static constexpr size_t kAccessesKept = 1 << 18;

  AccessIndex();
  AccessIndex(const AccessIndex&) = delete;
  AccessIndex& operator=(const AccessIndex&) = delete;
  ~AccessIndex();
  static bool any_exists();
  // Whether any index has dropped an unfinished access since this was last asked.
  static bool take_overflow();

  // Finds the races of the search's access, and then adds it.
  Replaced add(RaceSearch& search);
  // For an access whose races are known.
  void add(const AccessRecord& access);

  // The first access that `is_wanted` accepts, trying newer runs first.
  AccessRecord* find(FunctionRef<bool(const AccessRecord&)> is_wanted);

 private:
  static constexpr size_t kRecent = 16;

  uint64_t bit_of(uint32_t stream);
  void flush_recent();
  void merge_runs();
  void drop_oldest_run();

  std::vector<AccessRecord> recent_;
  Bounds recent_bounds_;
  std::vector<SortedRun> runs_;  // oldest and largest first
  Bounds run_bounds_;
  std::vector<uint32_t> memo_streams_;  // by bit of SortedRun's memos
  uint32_t memo_misses_ = 0;
};

}  // namespace hipcheck
