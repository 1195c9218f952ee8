// The libraries that hipcheck loads for its own use: the system's, or in a package its own copies.
#pragma once

namespace hipcheck {

// As dlopen with RTLD_LOCAL, and dlsym. The names are those that the system's library has.
void* open_private_library(const char* soname, int mode);
void* private_symbol(void* library, const char* name);

}  // namespace hipcheck
