#include "intercept/stack/stack_walker.h"

#include <sys/syscall.h>
#include <unistd.h>

#include <bit>
#include <cerrno>

#include "base/pages.h"

namespace hipcheck {
namespace {

// Probes an address without faulting: the kernel reads the mask (EFAULT) before it rejects the
// operation (EINVAL).
bool kernel_can_read(uintptr_t address) {
  constexpr long kNoSuchOperation = -1;
  return syscall(SYS_rt_sigprocmask, kNoSuchOperation, address, nullptr, sizeof(uint64_t)) != 0 &&
         errno == EINVAL;
}

}  // namespace

inline FrameRule StackWalker::rule_for(uintptr_t return_address) {
  const KnownRule& known = rules_.slot_for({return_address});
  if (known.key.return_address != 0) [[likely]] {
    return std::bit_cast<FrameRule>(known.rule);
  }
  const FrameRule rule = learn_frame_rule(return_address);
  if (rules_.is_full()) rules_.clear();
  rules_.add({{return_address}, std::bit_cast<decltype(KnownRule::rule)>(rule)});
  return rule;
}

// Every address is checked, because a stack buffer overflow in the program corrupts saved
// registers.
inline bool StackWalker::is_readable(uintptr_t address) {
  if (address % sizeof(uintptr_t) != 0) return false;
  const uintptr_t page = address | (kPageSize - 1);
  uintptr_t& known = readable_pages_[address / kPageSize % readable_pages_.size()];
  if (known != page && kernel_can_read(address)) known = page;
  return known == page;
}

bool StackWalker::have_same_rule(uintptr_t first, uintptr_t second) {
  return first != 0 && second != 0 && rule_for(first) == rule_for(second);
}

StackWalker::Walk StackWalker::walk(uintptr_t return_address, uintptr_t stack_pointer,
                                    const uintptr_t* frame_pointer, size_t depth) {
  size_t frame_count = 0;
  size_t reading_count = 0;
  const auto read = [&](uintptr_t address, uintptr_t& value) {
    if (!is_readable(address)) return false;
    const auto* word = reinterpret_cast<const uintptr_t*>(address);
    value = *word;
    readings_[reading_count++] = {word, value};
    return true;
  };

  // Optimised code uses rbp for any data, so read it only for frames whose rule needs it.
  auto fp_slot = reinterpret_cast<uintptr_t>(frame_pointer);
  while (return_address != 0) {
    frames_[frame_count++] = return_address;
    if (frame_count >= std::min(depth, kMostFrames)) break;
    const FrameRule rule = rule_for(return_address);
    if (rule.ends_stack()) break;

    uintptr_t fp = 0;
    uintptr_t caller_sp = 0;
    const auto locate = [&](Base base, int32_t offset) {
      return FrameRule::locate(base, offset, stack_pointer, fp, caller_sp);
    };
    if (rule.needs_frame_pointer() && !read(fp_slot, fp)) break;
    caller_sp = locate(rule.caller_sp_base, rule.caller_sp_offset);
    if (rule.caller_sp_is_stored && !read(caller_sp, caller_sp)) break;
    // Stack pointers must increase, except out of a signal handler, which may have its own stack.
    if (caller_sp <= stack_pointer && !rule.is_signal_frame()) break;
    if (!read(locate(rule.return_slot_base, rule.return_slot_offset), return_address)) break;
    // Consumers subtract 1 from each address, so add 1 to an interrupted instruction's.
    if (rule.is_signal_frame()) ++return_address;
    readings_[reading_count - 1].is_return_address = !rule.is_signal_frame();
    if (rule.fp_slot_base != Base::kUnchanged) {
      fp_slot =
          rule.fp_slot_base == Base::kNone ? 0 : locate(rule.fp_slot_base, rule.fp_slot_offset);
    }
    stack_pointer = caller_sp;
  }
  return {{frames_.data(), frame_count}, {readings_.data(), reading_count}};
}

}  // namespace hipcheck
