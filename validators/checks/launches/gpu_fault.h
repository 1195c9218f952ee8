#pragma once
#include <cstdint>
#include <string_view>

namespace hipcheck {

// Reports the allocation at or nearest the faulting page, and the kernels that may be running.
// Makes no HIP call.
void explain_gpu_fault(uint64_t address, std::string_view reason);
// The same for an address that the GPU cannot have at all, which the driver does not name.
void explain_aperture_violation();

}  // namespace hipcheck
