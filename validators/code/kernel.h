// A kernel as the checks of a launch need it.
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

// Zeros where they are not known.
struct KernelLimits {
  uint32_t max_block_threads = 0;
  uint32_t static_shared_bytes = 0;

  auto operator<=>(const KernelLimits&) const = default;
};

// Never destroyed. One whose code object could not be read has a name and nothing else.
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

// `function` no longer means what it did.
void forget_kernel(uint64_t function);

}  // namespace hipcheck
