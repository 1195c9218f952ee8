// Turns a SIGSEGV in device work into an HSA memory fault event.
#pragma once
#include <functional>

#include "tests/device/common.h"

namespace softhsa {

void install_fault_handler();

// Returns false if `work` faulted. It is then abandoned without unwinding, so it must hold no
// lock while it touches the program's memory.
bool run_on_device(const Agent& agent, const std::function<void()>& work);

}  // namespace softhsa
