#pragma once

namespace hipcheck {

// At start-up.
void watch_exit();

}  // namespace hipcheck
