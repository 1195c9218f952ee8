#pragma once
#include "intercept/abi/basics.h"

namespace hipcheck {

// Registers HSA handlers, so that GPU faults are reported before the runtime acts on them.
void listen_for_gpu_faults();

// Whether `status`, which a call has returned, is the lasting answer to a failure of the GPU.
bool runtime_fails_every_call_with(hip::Status status);

// Faults are reported on a thread of the runtime's, and HIP may hear of them first. These wait a
// short while: for one to be heard, and for the report of one that has been heard.
void await_gpu_fault();
void await_gpu_fault_report();

}  // namespace hipcheck
