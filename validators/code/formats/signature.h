// Parameter types from a kernel's C++ name, since the metadata omits a plain `const`.
#pragma once
#include <string_view>
#include <vector>

namespace hipcheck {

// The parameters of a demangled function name. Empty if it has no list that can be split.
std::vector<std::string_view> parameter_types(std::string_view signature);

bool points_to_const(std::string_view type);

}  // namespace hipcheck
