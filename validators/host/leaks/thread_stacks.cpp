#include "validators/host/leaks/thread_stacks.h"

#include <string>

#include "base/pages.h"
#include "base/process/memory_map.h"
#include "base/text.h"

namespace hipcheck {

std::optional<ThreadStack> thread_stack_ending_in(uintptr_t page,
                                                  std::span<const uintptr_t> words) {
  // In words. struct pthread is 64-byte aligned, and its first and third words point to itself.
  constexpr size_t kAlignment = 8;
  constexpr size_t kThreadId = 0x2d0 / sizeof(uintptr_t);
  for (size_t record = 0; record + kThreadId < words.size(); record += kAlignment) {
    const uintptr_t address = page + record * sizeof(uintptr_t);
    if (words[record] != address || words[record + 2] != address) continue;
    // The mapping's base and size come later in the struct, so search for them.
    for (size_t at = record + kThreadId; at + 1 < words.size(); ++at) {
      const AddressRange stack{words[at], words[at + 1]};
      if (stack.base != 0 && stack.base < page && stack.end() == page + kPageSize) {
        return ThreadStack{stack, address, static_cast<pid_t>(words[record + kThreadId])};
      }
    }
  }
  return std::nullopt;
}

// The kernel's line is "running", or "number arguments... stack_pointer instruction".
std::optional<WaitingThread> waiting_state_of(pid_t thread) {
  std::string line(256, '\0');
  line.resize(InputFile("/proc/self/task/" + std::to_string(thread) + "/syscall")
                  .read(0, line.data(), line.size()));
  const std::vector<std::string_view> fields = split(trimmed(line), ' ');
  WaitingThread state{};
  if (fields.size() != state.arguments.size() + 3) return std::nullopt;
  const auto number = [&](size_t field) {
    return whole_number(fields[field].substr(2), 16).value_or(0);
  };
  for (size_t i = 0; i < state.arguments.size(); ++i) state.arguments[i] = number(i + 1);
  state.stack_pointer = number(fields.size() - 2);
  state.instruction = number(fields.size() - 1);
  return state;
}

}  // namespace hipcheck
