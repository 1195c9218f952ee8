// A thread that starts during a HIP call is the runtime's, and so is what it allocates and maps.
#include <memory>
#include <new>

#include "intercept/host/next_functions.h"
#include "validators/host/process/threads.h"

namespace hipcheck {
namespace {

struct ThreadStart {
  void* (*run)(void*);
  void* argument;
};

void* run_as_runtime(void* owned) {
  const ThreadStart start = *std::unique_ptr<ThreadStart>(static_cast<ThreadStart*>(owned));
  running = Running::kRuntime;
  const RuntimeThreadMark mark;
  return start.run(start.argument);
}

}  // namespace

HIPCHECK_HOOK int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                 void* (*run)(void*), void* argument) noexcept {
  auto* start =
      running == Running::kRuntime ? new (std::nothrow) ThreadStart{run, argument} : nullptr;
  if (!start) return next().pthread_create(thread, attributes, run, argument);
  const int error = next().pthread_create(thread, attributes, run_as_runtime, start);
  if (error != 0) delete start;
  return error;
}

}  // namespace hipcheck
