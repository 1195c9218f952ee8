// Start-up, fork and exit.
#pragma once

namespace hipcheck {

// Before a thread's first HIP call is checked.
void ensure_run();

}  // namespace hipcheck
