// What a checked process reads from its environment.
#pragma once

#include <span>

#include "report/findings/suppressions.h"
#include "report/live/launchers.h"

namespace hipcheck {

// Call only inside while_reporting.
const Suppressions& suppressions();

// Outermost first. Empty unless the process runs under the launcher.
std::span<const LauncherAddress> launchers();

// Reads HIPCHECK_OPTIONS and the suppressions, once. Ends the process if either is wrong.
void load_options();

}  // namespace hipcheck
