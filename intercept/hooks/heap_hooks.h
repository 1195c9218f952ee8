#pragma once

namespace hipcheck {

// Blocks are recorded from the first malloc. Once the options are loaded, this decides whether to
// keep recording, and whether to capture stacks.
void start_heap_hooks();

}  // namespace hipcheck
