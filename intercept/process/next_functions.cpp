#include "intercept/process/next_functions.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>

#include "validators/host/heap/heap_shadow.h"

namespace hipcheck {
namespace {

bool is_in_libc(const void* function) {
  Dl_info libc{};
  Dl_info found{};
  return dladdr(gnu_get_libc_version(), &libc) && dladdr(function, &found) &&
         libc.dli_fbase == found.dli_fbase;
}

}  // namespace

constinit NextFunctions next_functions{};
constinit std::atomic<bool> next_functions_found{false};

void find_next_functions() {
  next_functions_found = true;
  // Before glibc 2.34 the first dlsym calls calloc, and copes if that fails.
  next_functions.calloc = [](size_t, size_t) noexcept -> void* { return nullptr; };
#define HIPCHECK_FIND(name) \
  next_functions.name = reinterpret_cast<decltype(&::name)>(dlsym(RTLD_NEXT, #name));
  HIPCHECK_HOOKED_FUNCTIONS(HIPCHECK_FIND)
#undef HIPCHECK_FIND
  // Other allocators define operator new and delete themselves, which bypasses the hooks.
  heap_shadow.set_complete(is_in_libc(reinterpret_cast<void*>(next_functions.malloc)));
}

}  // namespace hipcheck
