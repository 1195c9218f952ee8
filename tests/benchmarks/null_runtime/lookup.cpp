// HIP 7's lookup by name. It answers from the library's own handle, as the runtime's does.
#include <dlfcn.h>

extern "C" int hipGetDriverEntryPoint(const char* name, void** function) {
  constexpr int kInvalidValue = 1;
  *function = dlsym(dlopen("libamdhip64.so.7", RTLD_LAZY | RTLD_NOLOAD), name);
  return *function ? 0 : kInvalidValue;
}
