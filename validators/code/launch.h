// The common description of a launch, from any entry point or graph node.
#pragma once

#include <cstdint>
#include <vector>

#include "base/address_range.h"
#include "validators/code/kernel.h"

namespace hipcheck {

// Laid out as dim3.
struct Dim3 {
  uint32_t x;
  uint32_t y;
  uint32_t z;
};

struct LaunchShape {
  Dim3 grid;
  Dim3 block;
  uint64_t shared_bytes;
  bool grid_counts_threads = false;
};

// A launch as the program passes it. Valid only during the call.
struct KernelCall {
  uint64_t function;  // a host stub or a handle
  LaunchShape shape;
  const void* const* arguments;  // a pointer to each argument; if null, see `buffer`
  const char* buffer = nullptr;  // all arguments, packed at their offsets
  uint64_t buffer_bytes = 0;
};

// A pointer argument, or a word inside another argument that may be an address.
struct PassedAddress {
  // Stands for every pointer argument that lies beyond the address space.
  static constexpr uint64_t kOutOfRange = kAddressLimit;

  uint64_t address : 48;
  uint64_t parameter : 16;  // indexes Kernel::pointer_parameters
};

// The decoded form of a KernelCall. It stays valid after the kernel's module is unloaded.
struct Launch {
  const Kernel* kernel = nullptr;
  std::vector<PassedAddress> addresses;

  const PointerParameter& parameter_of(PassedAddress passed) const {
    return kernel->pointer_parameters[passed.parameter];
  }
};

}  // namespace hipcheck
