#pragma once

namespace hipcheck {

// Call at start-up: registers the exit handlers.
void watch_exit();

}  // namespace hipcheck
