// dlopen is not interposed, because glibc searches its caller's RUNPATH.
#include <dlfcn.h>

#include "intercept/runtime/route_by_caller.h"
#include "intercept/runtime/runtime.h"
#include "intercept/stack/capture.h"

extern "C" [[gnu::visibility("default")]] int dlclose(void* handle) noexcept {
  using namespace hipcheck;
  // Looked up each time: dlclose takes the loader's lock and resets dlerror anyway.
  auto* next = reinterpret_cast<decltype(&dlclose)>(next_definition("dlclose"));
  const UnloadWatch watch;
  const int result = next(handle);
  forget_unloaded_runtime();
  forget_callers();
  return result;
}
