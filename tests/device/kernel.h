// Kernels, and the CPU code that stands in for them.
#pragma once
#include <map>
#include <span>
#include <string_view>

#include "tests/device/common.h"
#include "tests/device/dispatch.h"
#include "tests/device/fault.h"

namespace softhsa {

struct Kernel {
  std::string name;
  std::vector<uint32_t> arg_offsets;  // explicit arguments only
  uint32_t arg_bytes = 0;             // where they end
  const void* executable = nullptr;
  SofthsaTwin twin = nullptr;  // found at the first launch
};

// metadata.cpp: the kernels in an AMDGPU metadata note, by descriptor symbol. Throws if malformed.
std::map<std::string, Kernel> parse_kernel_metadata(std::span<const uint8_t> note);

// blit.cpp: null unless this is one of the HIP runtime's own kernels.
SofthsaTwin find_blit(const Kernel& kernel);

// loader.cpp
void* find_variable(const SofthsaDispatch* dispatch, const char* name);

// kernel.cpp: kernels are known by the device address of their descriptor.
void add_kernel(uint64_t descriptor, Kernel kernel);
void remove_kernel(uint64_t descriptor);
bool run_kernel(const Agent& agent, const hsa_kernel_dispatch_packet_t& packet,
                const QueueErrorHandler& on_error);  // false: fault

}  // namespace softhsa
