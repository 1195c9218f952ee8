#pragma once
#include <string>
#include <string_view>

namespace hipcheck {

// A name that is not mangled comes back as it is.
std::string demangled(const std::string& name);

// Whether the file is glibc's C library, or before 2.34 the part of it that starts threads.
bool is_c_library(std::string_view path);

// Without "." and "folder/.." parts.
std::string normal_path(std::string_view path);

}  // namespace hipcheck
