#pragma once

#include "report/command/commands.h"
#include "report/command/inbox.h"

namespace hipcheck {

// Sums up a job that has ended with `status`, and returns whether it failed. An error fails it
// whether it is in a log or only in a notice. `launcher_number` is as in EventRecord::known_to.
bool judge_job(const LaunchRequest& request, const Inbox& inbox, Baseline baseline,
               uint8_t launcher_number, int status);

}  // namespace hipcheck
