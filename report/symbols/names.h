#pragma once
#include <string>
#include <string_view>

namespace hipcheck {

// A name that is not mangled comes back as it is.
std::string demangled(const std::string& name);

// Without "." and "folder/.." parts.
std::string normal_path(std::string_view path);

}  // namespace hipcheck
