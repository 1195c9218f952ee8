// A kernel as the checks of a launch need it.
#pragma once
#include <cstdint>
#include <string>
#include <vector>

#include "report/log/records.h"
#include "validators/call/check.h"
#include "validators/kernels/code_object/kernel_metadata.h"

namespace hipcheck {

// A pointer parameter, or a value large enough to have pointers inside.
struct AddressCarrier {
  uint32_t index;
  uint32_t offset;
  uint32_t words;
  bool is_pointer;
  bool read_only;
  std::string label;  // "argument 2 of scale(float*, float const*)"

  auto operator<=>(const AddressCarrier&) const = default;
};

inline std::string describe_passing(const AddressCarrier& carrier) {
  return carrier.is_pointer ? carrier.label : "a value inside " + carrier.label;
}

// Never destroyed. One whose code object could not be read has a name and nothing else.
struct Kernel {
  TextId name = 0;
  std::vector<AddressCarrier> carriers;
  uint32_t argument_bytes = 0;
  uint32_t max_block_threads = 0;  // 0 if not known
  uint32_t static_shared_bytes = 0;

  auto operator<=>(const Kernel&) const = default;
};

// `function` is a host stub or a handle. Its code object is read at the first call.
const Kernel& find_kernel(Check& check, uint64_t function, int device);

// `function` no longer means what it did.
void forget_kernel(uint64_t function);

}  // namespace hipcheck
