#pragma once

namespace hipcheck {

// At start-up.
void watch_exit();

// Once a run has begun in this process.
void end_run_at_exit();

}  // namespace hipcheck
