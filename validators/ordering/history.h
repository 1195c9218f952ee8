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
  void add(uint32_t owner, const Access& access, const Stream& stream, const Ordering& ordering,
           std::vector<Conflict>& conflicts);
  // For work that the runtime turned down.
  void retract(Epoch epoch);
  // Any one access that the host has not waited for.
  std::optional<Access> unfinished(uint32_t owner, const Ordering& ordering);

 private:
  class Lanes;

  SpinLock lock_;
  uint32_t owner_;
  Lanes* lanes_;  // replaces `few_` once those are not enough
  std::array<Access, 2> few_;
};

}  // namespace hipcheck
