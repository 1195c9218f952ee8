#pragma once

namespace hipcheck::scenario {

// Has a fatal signal tell the driver which modules are on the stack, innermost first. Call it
// before HIP starts: the CPU device passes the faults that are not its own to the earlier handler.
void tell_of_crashes();

}  // namespace hipcheck::scenario
