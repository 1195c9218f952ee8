// Unwind rules: how to get from a frame to its caller, learnt from libunwind once per code address.
#pragma once
#include <cstdint>

namespace hipcheck {

// What an offset counts from.
enum class Base : uint8_t {
  kStackPointer,
  kFramePointer,
  kCallerStackPointer,
  kNone,       // cannot be found
  kUnchanged,  // the frame pointer is still the caller's
};

struct FrameRule {
  int32_t caller_sp_offset = 0;
  int32_t return_slot_offset = 0;
  int32_t fp_slot_offset = 0;
  Base caller_sp_base = Base::kNone;
  Base return_slot_base = Base::kNone;
  Base fp_slot_base = Base::kNone;
  // In realigned frames and signal frames the caller's stack pointer is stored, not computed.
  bool caller_sp_is_stored = false;

  bool operator==(const FrameRule&) const = default;
  static uintptr_t locate(Base base, int32_t offset, uintptr_t sp, uintptr_t fp,
                          uintptr_t caller_sp) {
    return offset + (base == Base::kCallerStackPointer ? caller_sp
                     : base == Base::kStackPointer     ? sp
                                                       : fp);
  }

  bool ends_stack() const { return caller_sp_base == Base::kNone; }
  bool needs_frame_pointer() const {
    return caller_sp_base == Base::kFramePointer || return_slot_base == Base::kFramePointer ||
           fp_slot_base == Base::kFramePointer;
  }
  bool is_signal_frame() const {
    return caller_sp_is_stored && return_slot_base == Base::kStackPointer;
  }
};

// Returns null, or why libunwind could not be loaded. Racing threads each load it: waiting could
// deadlock, since the waiter may hold the loader lock.
const char* load_libunwind();
bool libunwind_is_loaded();

// True on the thread that is inside load_libunwind.
bool libunwind_is_starting();

// The rule of the frame that `return_address` returns to. Touches no stack and no descriptor.
FrameRule learn_frame_rule(uintptr_t return_address);

// One bit for each of rbx, rbp and r12 to r15.
using RegisterSet = unsigned;
inline constexpr RegisterSet kAllCalleeSaved = 0x3f;

// The callee-saved registers that the same frame has saved on the stack.
RegisterSet learn_saved_registers(uintptr_t return_address);

// Around fork, so that the child inherits no lock of libunwind or of the loader.
void pause_learning();
void resume_learning();

}  // namespace hipcheck
