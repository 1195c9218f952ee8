// Arrays for scenarios.
#pragma once
#include "tests/harness/scenario.h"

namespace hipcheck::scenario {

inline constexpr hipChannelFormatDesc kFloat{32, 0, 0, 0, hipChannelFormatKindFloat};
inline constexpr hipChannelFormatDesc kFloat4{32, 32, 32, 32, hipChannelFormatKindFloat};

struct Array : Owner<hipArray_t, hipFreeArray> {
  explicit Array(hipExtent extent, hipChannelFormatDesc format = kFloat, unsigned flags = 0) {
    OK(hipMalloc3DArray(&handle_, &format, extent, flags));
  }
};

inline hipResourceDesc resource_of(hipArray_t array) {
  hipResourceDesc resource{};
  resource.resType = hipResourceTypeArray;
  resource.res.array.array = array;
  return resource;
}

}  // namespace hipcheck::scenario
