// AddressSanitizer's shared runtime ends the process unless it is the first library. The hooks
// forward everything to it, so the order is harmless.
#include <dlfcn.h>

#include <array>

#include "intercept/host/next_functions.h"

// Runs before the sanitizer's versions of the C library's string functions work.
HIPCHECK_HOOK const char* __asan_default_options() {
  static constinit std::array<char, 4096> text{"verify_asan_link_order=0:"};
  const auto others = reinterpret_cast<const char* (*)()>(dlsym(RTLD_NEXT, __func__));
  const volatile char* from = others ? others() : "";
  for (size_t i = sizeof "verify_asan_link_order=0"; from && *from && i + 1 < text.size(); ++i) {
    text[i] = *from++;
  }
  return text.data();
}
