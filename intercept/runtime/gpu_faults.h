#pragma once

namespace hipcheck {

// Registers an HSA handler, so that GPU memory faults are reported before the runtime aborts.
void listen_for_gpu_faults();

}  // namespace hipcheck
