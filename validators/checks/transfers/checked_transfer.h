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

  // False if it is empty, or so wrong that what it will touch is not known.
  bool is_sound() const { return sound_; }
  // Of the tracked memory that it touches.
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

// After the runtime has refused a transfer in which the checks above found nothing: the faults
// that only some runtimes or calls mind.
void explain_refused_transfer(Check& check, const Transfer& transfer);

// After the runtime has found a value of a 1D copy invalid: a kind that older runtimes ignore.
void explain_refused_kind(Check& check, const Transfer& transfer);

// Memory that hipcheck never saw allocated may be pinned.
inline bool host_can_poll_destination(const CheckedTransfer& checked) {
  const Pointee& dst = checked.dst();
  return dst.block ? host_can_poll(*dst.block) : dst.is == Pointee::Is::kForeign;
}

}  // namespace hipcheck
