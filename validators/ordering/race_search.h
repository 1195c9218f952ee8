// One new access being compared with the earlier accesses to its block.
#pragma once
#include <algorithm>
#include <span>
#include <vector>

#include "validators/ordering/access.h"
#include "validators/ordering/ordering.h"

namespace hipcheck {

struct Conflict {
  AccessRecord earlier;
  uint64_t shared_byte;
  Wait order;  // none, or incidental
};

class RaceSearch {
 public:
  static constexpr size_t kMaxConflicts = 64;

  // `access` is the current work of `stream`, which is locked.
  RaceSearch(const AccessRecord& access, const Stream& stream, std::vector<Conflict>& conflicts)
      : access(access),
        end(access.region.end()),
        stream_(stream),
        conflicts_(conflicts),
        first_conflict_(conflicts.size()) {}

  bool follows(const AccessRecord& earlier) const {
    return ordering_.order_of(earlier.epoch, stream_) == Wait::kPromised;
  }
  bool is_full() const { return conflicts_.size() >= kMaxConflicts; }

  // Notes a conflict if the two share a byte and one of them writes. Earlier accesses must come
  // newest first, so that of equal ones the latest is named.
  void compare_unordered(const AccessRecord& earlier) const {
    if ((!may_write(access.use) && !may_write(earlier.use)) || earlier.region.base >= end ||
        access.region.base >= earlier.region.end() || earlier.region.width == 0 || is_full()) {
      return;
    }
    const auto is_repeat = [&](const Conflict& known) { return repeats(known.earlier, earlier); };
    const auto shared = shared_byte(access.region, earlier.region);
    if (shared && std::ranges::none_of(std::span(conflicts_).subspan(first_conflict_), is_repeat)) {
      conflicts_.push_back({earlier, *shared, ordering_.order_of(earlier.epoch, stream_)});
    }
  }

  const AccessRecord& access;
  const uint64_t end;

 private:
  const Ordering& ordering_ = ordering();
  const Stream& stream_;
  std::vector<Conflict>& conflicts_;
  size_t first_conflict_;
};

}  // namespace hipcheck
