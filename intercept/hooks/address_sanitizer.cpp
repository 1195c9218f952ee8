// Defaults for AddressSanitizer's shared runtime, so that a program built with it runs unchanged.
#include <dlfcn.h>

#include <array>

#include "intercept/process/next_functions.h"

// ASan would abort because it is not the first library, although the hooks forward everything to
// it. And gcc 12's leak check can crash when it guesses the bounds of libdw's TLS.
#define HIPCHECK_ASAN_OPTIONS "verify_asan_link_order=0:intercept_tls_get_addr=0:"

// Runs before ASan's string interceptors work, so it must not call the C library's string
// functions.
HIPCHECK_HOOK const char* __asan_default_options() {
  static constinit std::array<char, 4096> text{HIPCHECK_ASAN_OPTIONS};
  const auto others = reinterpret_cast<const char* (*)()>(dlsym(RTLD_NEXT, __func__));
  const volatile char* from = others ? others() : "";
  for (size_t i = sizeof HIPCHECK_ASAN_OPTIONS - 1; from && *from && i + 1 < text.size(); ++i) {
    text[i] = *from++;
  }
  return text.data();
}
