#include "validators/ordering/race_search.h"

#include <span>

namespace hipcheck {

void RaceSearch::add_if_shared(const AccessRecord& earlier) {
  const auto shared = shared_byte(access.region, earlier.region);
  if (!shared) return;
  const Conflict conflict{earlier, *shared, ordering_.order_of(earlier.epoch, stream_)};
  // Those from one stream and one place in the program make one finding. The latest stands for
  // them all, since it is the least likely to be ordered in some other way.
  for (Conflict& known : std::span(conflicts_).subspan(first_conflict_)) {
    const AccessRecord& other = known.earlier;
    if (other.epoch.stream == earlier.epoch.stream && other.kind == earlier.kind &&
        (other.stack == earlier.stack || other.region == earlier.region)) {
      if (other.epoch.tick < earlier.epoch.tick) known = conflict;
      return;
    }
  }
  const int kernels = is_kernel(access.kind) + is_kernel(earlier.kind);
  const Certainty certainty = kernels == 2                          ? kTwoKernels
                              : conflict.order == Wait::kIncidental ? kIncidental
                              : kernels == 1                        ? kOneKernel
                                                                    : kCertain;
  if (counts_[certainty] == kMaxConflicts) return;
  ++counts_[certainty];
  conflicts_.push_back(conflict);
}

}  // namespace hipcheck
