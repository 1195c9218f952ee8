#include "intercept/runtime/queries.h"

#include "intercept/abi/attributes.h"
#include "intercept/abi/launches.h"
#include "intercept/runtime/last_error.h"
#include "validators/deep/guarded_blocks.h"

namespace hipcheck {

constinit LoadedRuntime loaded_runtime;

int LoadedRuntime::version() { return runtime_version(); }

int LoadedRuntime::current_device() {
  int device = 0;
  InternalHipCalls()("hipGetDevice", &device);
  return device;
}

int LoadedRuntime::device_count() {
  int count = 0;
  InternalHipCalls()("hipGetDeviceCount", &count);
  return count;
}

std::optional<int> LoadedRuntime::attribute(int device, DeviceAttribute attribute) {
  int value = 0;
  if (InternalHipCalls()("hipDeviceGetAttribute", &value, hip_value_of(attribute), device) !=
      hip::kSuccess) {
    return std::nullopt;
  }
  return value;
}

KernelLimits LoadedRuntime::kernel_limits(uint64_t function, bool is_stub, int device) {
  // The runtime answers for the current device.
  if (device != current_device()) return {};
  const InternalHipCalls call;
  hip::FuncAttributes attributes{};
  if (is_stub) {
    call("hipFuncGetAttributes", &attributes, function);
  } else {
    int shared_bytes = 0;
    call("hipFuncGetAttribute", &attributes.max_block_threads, hip::kFuncMaxThreads, function);
    call("hipFuncGetAttribute", &shared_bytes, hip::kFuncSharedBytes, function);
    attributes.shared_bytes = shared_bytes;
  }
  return {static_cast<uint32_t>(attributes.max_block_threads),
          static_cast<uint32_t>(attributes.shared_bytes)};
}

bool LoadedRuntime::knows_memory(uint64_t address) {
  if (is_in_guard_zone(address)) return false;
  hip::Address base = 0;
  uint64_t size = 0;
  return InternalHipCalls()("hipMemGetAddressRange", &base, &size, address) == hip::kSuccess;
}

}  // namespace hipcheck
