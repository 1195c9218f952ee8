#pragma once

namespace hipcheck {

// Has the layer below HIP tell hipcheck of memory faults, before it prints its message and aborts.
void listen_for_gpu_faults();

}  // namespace hipcheck
