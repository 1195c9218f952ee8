#pragma once

namespace hipcheck {

// Blocks are recorded from the first malloc. This decides, once the options are loaded, whether to
// go on, and whether to keep stacks.
void start_heap_hooks();

}  // namespace hipcheck
