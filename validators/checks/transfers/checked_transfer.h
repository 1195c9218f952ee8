#pragma once
#include <array>
#include <span>

#include "validators/checks/memory/pointers.h"
#include "validators/context/check.h"
#include "validators/geometry/transfer.h"
#include "validators/ordering/access.h"

namespace hipcheck {

// A transfer whose geometry, memory, direction and overlap have been checked.
class CheckedTransfer {
 public:
  CheckedTransfer(Check& check, const Transfer& transfer);

  // False if the transfer is empty, or so wrong that its accesses are unknown.
  bool is_sound() const { return sound_; }
  // Its accesses to tracked memory.
  std::span<const Access> accesses() const {
    return {accesses_.data() + first_access_, accesses_.data() + end_access_};
  }
  const Pointee& dst() const { return dst_; }
  const Pointee& src() const { return src_; }

 private:
  Pointee dst_;
  Pointee src_;
  bool sound_ = false;
  uint8_t first_access_ = 0;
  uint8_t end_access_ = 0;
  std::array<Access, 2> accesses_;  // of dst and src
};

// Call after the runtime has refused a transfer that passed the checks. Looks for mistakes that
// only some runtimes or calls reject.
void explain_refused_transfer(Check& check, const Transfer& transfer);

// Call after a 1D copy has failed with hipErrorInvalidValue. Reports a wrong hipMemcpyKind, which
// older runtimes ignore.
void explain_refused_kind(Check& check, const Transfer& transfer);

// Memory that hipcheck never saw allocated may be pinned.
inline bool host_can_poll_destination(const CheckedTransfer& checked) {
  const Pointee& dst = checked.dst();
  return dst.block ? host_can_poll(*dst.block) : dst.is == Pointee::Is::kForeign;
}

}  // namespace hipcheck
