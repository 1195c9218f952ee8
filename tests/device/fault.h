// Turns a SIGSEGV or SIGILL in device work into what ROCr makes of a fault or a trap.
#pragma once
#include <functional>

#include "tests/device/common.h"

namespace softhsa {

void install_fault_handler();

// How a queue tells its creator of an error. May be empty.
using QueueErrorHandler = std::function<void(hsa_status_t)>;

// Returns false if `work` faulted. It is then abandoned without unwinding, so it must hold no
// lock while it touches the program's memory.
bool run_on_device(const Agent& agent, const std::function<void()>& work,
                   const QueueErrorHandler& on_error = {});

}  // namespace softhsa
