// The one description of a launch, whichever entry point or graph node it comes from.
#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "validators/kernels/catalog/kernel.h"
#include "validators/kernels/launch_shape.h"
#include "validators/ordering/races.h"

namespace hipcheck {

// As the program passes it. Valid only during the call.
struct KernelCall {
  uint64_t function;  // a host stub or a handle
  LaunchShape shape;
  const void* const* arguments;  // one pointer for each, or else:
  const char* buffer = nullptr;  // all of them, at their offsets
  uint64_t buffer_bytes = 0;
};

// A pointer argument, or a word inside another argument that may be an address.
struct PassedAddress {
  uint64_t address : 48;
  uint64_t carrier : 16;  // indexes Kernel::carriers
};

// What is kept of a call. It stays valid after the kernel's module is unloaded.
struct Launch {
  const Kernel* kernel = nullptr;
  std::vector<PassedAddress> addresses;

  const AddressCarrier& carrier_of(PassedAddress passed) const {
    return kernel->carriers[passed.carrier];
  }
};

// Whether the host has waited for this work, even if only by a wait that HIP does not promise.
inline bool is_over(Epoch epoch) {
  return ordering().is_finished(epoch) || epoch.tick <= ordering().stream_of(epoch).drained;
}

// Checks what cannot change later: the shape, and that the arguments are there.
void decode_launch(Check& check, const KernelCall& call, int device, Launch& launch);

// Checks what the arguments point to now, and appends the bytes that they are known to touch.
void check_launch_arguments(Check& check, const Launch& launch, int device,
                            std::vector<Touch>& touches);

// Remembers that the kernel runs as the work `epoch`, to name it if it faults or overruns.
void record_launch(Check& check, const Launch& launch, Epoch epoch);

// All three, and the launch's races, around `forward`. `stream` is null if the call's is bad.
void submit_launch(Check& check, const KernelCall& call, Stream* stream,
                   FunctionRef<bool()> forward);

}  // namespace hipcheck
