// What the launch checks need to know about a kernel.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "base/function_ref.h"
#include "report/log/records.h"

namespace hipcheck {

// A pointer parameter, or a value large enough to have pointers inside.
struct PointerParameter {
  uint32_t index;
  uint32_t offset;
  uint32_t words;
  bool is_pointer;
  bool read_only;
  std::string label;  // "argument 2 of scale(float*, float const*)"

  auto operator<=>(const PointerParameter&) const = default;
};

inline std::string describe_passing(const PointerParameter& parameter) {
  return parameter.is_pointer ? parameter.label : "a value inside " + parameter.label;
}

// 0 means unknown.
struct KernelLimits {
  uint32_t max_block_threads = 0;
  uint32_t static_shared_bytes = 0;

  auto operator<=>(const KernelLimits&) const = default;
};

// Never destroyed. If the kernel's code object could not be read, only `name` is set.
struct Kernel {
  TextId name = 0;
  std::vector<PointerParameter> pointer_parameters;
  uint32_t argument_bytes = 0;
  KernelLimits limits;

  auto operator<=>(const Kernel&) const = default;
};

// Asks the runtime for the limits of the target that the device runs.
using AskLimits = FunctionRef<KernelLimits(bool is_stub)>;

// `function` is a host stub or a handle. Its code object is read at the first call.
const Kernel& find_kernel(uint64_t function, int device, AskLimits ask_limits);

// Call when `function` becomes invalid, since its address may be reused for another kernel.
void forget_kernel(uint64_t function);

}  // namespace hipcheck
