// Where the program's threads are, and what their registers hold.
#pragma once
#include <sys/types.h>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "report/support/call_site.h"

namespace hipcheck {

struct ThreadSnapshot {
  enum class Knowledge : uint8_t {
    kNone,
    kGone,
    kStackOnly,  // the registers are unknown
    kComplete,
  };
  pid_t id = 0;
  Knowledge knowledge = Knowledge::kNone;
  uintptr_t stack_pointer = 0;  // the lowest address in use
  uintptr_t thread_pointer = 0;
  std::array<uintptr_t, 64> registers{};
};

// As of the call at `site`; or, if the C library made that call while exiting, of the call to exit.
ThreadSnapshot snapshot_this_thread(const CallSite& site);

// Holds each thread for a moment, as a debugger would, and with no signal that the program can see.
std::vector<ThreadSnapshot> snapshot_threads(std::span<const pid_t> threads);

}  // namespace hipcheck
