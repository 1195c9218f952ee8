// What load_options reads besides the options themselves.
#pragma once

#include <span>

#include "report/findings/suppressions.h"
#include "report/live/launchers.h"

namespace hipcheck {

// For use in while_reporting.
const Suppressions& suppressions();

// Outermost first. Empty unless the process runs under the launcher.
std::span<const LauncherAddress> launchers();

}  // namespace hipcheck
