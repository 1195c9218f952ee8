// Runs the program as a child, forwarding signals and status so that the launcher is transparent.
#pragma once
#include <string>
#include <vector>

#include "report/command/inbox.h"

namespace hipcheck {

struct ChildResult {
  bool started = true;
  int status = 0;  // as a shell gives it
  int signal = 0;  // the signal that killed it, or 0
};

// Forwards signals and serves the inbox until the child ends. Signals stay blocked afterwards, so
// that the launcher can finish.
ChildResult run_child(const std::vector<std::string>& command, Inbox& inbox);

// Returns only if the signal does not end the process.
void die_of(int signal);

}  // namespace hipcheck
