// Defaults for AddressSanitizer's shared runtime, so that a program built with it runs unchanged.
#include <dlfcn.h>

#include <array>

#include "intercept/process/next_functions.h"

// It would end the process for not being the first library, though the hooks forward everything to
// it. And gcc 12's leak check can crash on the thread-local variables of libdw, which hipcheck
// loads, by guessing their bounds.
#define HIPCHECK_ASAN_OPTIONS "verify_asan_link_order=0:intercept_tls_get_addr=0:"

// Runs before the sanitizer's versions of the C library's string functions work.
HIPCHECK_HOOK const char* __asan_default_options() {
  static constinit std::array<char, 4096> text{HIPCHECK_ASAN_OPTIONS};
  const auto others = reinterpret_cast<const char* (*)()>(dlsym(RTLD_NEXT, __func__));
  const volatile char* from = others ? others() : "";
  for (size_t i = sizeof HIPCHECK_ASAN_OPTIONS - 1; from && *from && i + 1 < text.size(); ++i) {
    text[i] = *from++;
  }
  return text.data();
}
