// The launcher's final summary and its decision whether the job failed.
#pragma once

#include "report/command/commands.h"
#include "report/command/inbox.h"

namespace hipcheck {

// Prints the summary of a job that ended with `status`, and returns whether the job failed. An
// error counts whether it came in a log or only in a notice. `launcher_number` is as in
// EventRecord::known_to.
bool judge_job(const LaunchRequest& request, const Inbox& inbox, Baseline baseline,
               uint8_t launcher_number, int status);

}  // namespace hipcheck
