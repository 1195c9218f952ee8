#pragma once
#include <array>
#include <span>

#include "validators/ordering/races.h"
#include "validators/transfer/transfer.h"

namespace hipcheck {

// A transfer whose geometry, memory, direction and overlap have been checked.
class CheckedTransfer {
 public:
  CheckedTransfer(Check& check, const Transfer& transfer);

  // False if it is empty, or so wrong that what it will touch is not known.
  bool is_sound() const { return sound_; }
  // Of the tracked memory that it touches.
  std::span<const Touch> touches() const {
    return {touches_.data() + first_touch_, touches_.data() + end_touch_};
  }
  const Place& dst() const { return dst_; }
  const Place& src() const { return src_; }

 private:
  Place dst_;
  Place src_;
  bool sound_ = false;
  uint8_t first_touch_ = 0;
  uint8_t end_touch_ = 0;
  std::array<Touch, 2> touches_;  // of dst and src
};

// After the runtime has refused a transfer in which the checks above found nothing: the faults
// that only some runtimes or calls mind.
void explain_refused_transfer(Check& check, const Transfer& transfer);

// After the runtime has found a value of a 1D copy invalid: a kind that older runtimes ignore.
void explain_refused_kind(Check& check, const Transfer& transfer);

}  // namespace hipcheck
