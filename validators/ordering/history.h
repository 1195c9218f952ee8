#pragma once
#include <array>
#include <cstdint>
#include <vector>

#include "report/log/records.h"
#include "report/support/spin_lock.h"
#include "validators/geometry/region.h"
#include "validators/ordering/ordering.h"

namespace hipcheck {

enum class Use : uint8_t {
  kRead,
  kKernelRead,
  kWrite,
  kKernelUnknown,  // a kernel's argument that is not known to be only read
  kAllocate,
  kFree,
};

constexpr bool may_write(Use use) { return use >= Use::kWrite; }
constexpr bool is_kernel(Use use) { return use == Use::kKernelRead || use == Use::kKernelUnknown; }

struct Access {
  Region region;
  Epoch epoch;
  StackId stack;
  ApiId api;
  Use use;
};

inline bool repeats(const Access& later, const Access& earlier) {
  return later.epoch.stream == earlier.epoch.stream && later.use == earlier.use &&
         later.region == earlier.region;
}

// What tells an access from a later one that repeats it. Tick 0 stands for none.
struct Replaced {
  uint64_t tick = 0;
  StackId stack = 0;
  ApiId api = 0;

  Replaced() = default;
  explicit Replaced(const Access& access)
      : tick(access.epoch.tick), stack(access.stack), api(access.api) {}
};

struct Conflict {
  Access earlier;
  uint64_t shared_byte;
  Wait order;  // none, or incidental
};

// The accesses to one block that the host has not waited for. Valid when zeroed. Of equal accesses
// on one stream only the latest is kept, since whatever races with an earlier one races with it.
class alignas(64) History {
 public:
  static constexpr size_t kAccessesKeptPerStream = 512;
  static constexpr size_t kMaxConflicts = 64;

  // Records `access`, the current work of the locked `stream`, and appends what it races with.
  // A new `owner` starts a new history.
  Replaced add(uint32_t owner, const Access& access, const Stream& stream, const Ordering& ordering,
               std::vector<Conflict>& conflicts);
  // Does the same and returns true if `access` repeats one that is kept, and all that are kept
  // belong to its stream, so that there is nothing to compare. Otherwise it does nothing.
  bool renew(uint32_t owner, const Access& access, Replaced& replaced) {
    const std::lock_guard hold(lock_);
    if (owner != owner_ || lanes_) return false;
    auto& [first, second] = few_;
    const bool is_first = repeats(access, first);
    if (!is_first && !repeats(access, second)) return false;
    const Epoch other = (is_first ? second : first).epoch;
    if (other.tick != 0 && other.stream != access.epoch.stream) return false;
    Access& kept = is_first ? first : second;
    replaced = Replaced(kept);
    kept.epoch.tick = access.epoch.tick;
    kept.stack = access.stack;
    kept.api = access.api;
    return true;
  }
  // For work that the runtime turned down.
  void retract(const Access& access, const Replaced& replaced);
  // Any one access of those wanted that the host has not waited for.
  std::optional<Access> unfinished(uint32_t owner, const Ordering& ordering,
                                   FunctionRef<bool(const Access&)> is_wanted);

 private:
  class Lanes;

  SpinLock lock_;
  uint32_t owner_;
  Lanes* lanes_;  // replaces `few_` once those are not enough
  std::array<Access, 2> few_;
};

}  // namespace hipcheck
