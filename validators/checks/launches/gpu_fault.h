#pragma once
#include <cstdint>
#include <string_view>

namespace hipcheck {

// Reports the allocation at or nearest the faulting page, and the kernels that may be running.
// Makes no HIP call.
void explain_gpu_fault(uint64_t address, std::string_view reason);

}  // namespace hipcheck
