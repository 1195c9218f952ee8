// One new access being compared with the earlier accesses to its block.
#pragma once
#include <array>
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
  // For each access, and apart for each Certainty, so that notes never crowd out an error.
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
  // Whether the most certain conflicts that this access can have are all taken.
  bool is_full() const {
    return counts_[is_kernel(access.kind) ? kOneKernel : kCertain] == kMaxConflicts;
  }

  // Adds a conflict if the two share a byte and one of them writes.
  void compare_unordered(const AccessRecord& earlier) {
    if ((may_write(access.kind) || may_write(earlier.kind)) && earlier.region.base < end &&
        access.region.base < earlier.region.end() && earlier.region.width != 0) {
      add_if_shared(earlier);
    }
  }

  const AccessRecord& access;
  const uint64_t end;

 private:
  enum Certainty : uint8_t { kCertain, kIncidental, kOneKernel, kTwoKernels };

  void add_if_shared(const AccessRecord& earlier);
  const Ordering& ordering_ = ordering();
  const Stream& stream_;
  std::vector<Conflict>& conflicts_;
  size_t first_conflict_;
  std::array<uint8_t, 4> counts_{};  // by Certainty
};

}  // namespace hipcheck
