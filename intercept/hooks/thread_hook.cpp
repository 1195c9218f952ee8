// Interposes pthread_create. A thread started during a HIP call belongs to the runtime, and so does
// all that it allocates and maps.
#include <memory>
#include <new>
#include <optional>

#include "base/process/threads.h"
#include "intercept/process/next_functions.h"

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

// hipcheck's TLS and hook frames use the thread's stack, so a small stack is enlarged, as in the
// sanitizers. A stack that the program supplies is left alone.
std::optional<pthread_attr_t> with_room_for_hipcheck(const pthread_attr_t* attributes) {
  constexpr size_t kSmallStack = 64 << 10;
  constexpr size_t kRoom = 4 << 10;
  void* base = nullptr;
  size_t size = 0;
  if (!attributes || pthread_attr_getstack(attributes, &base, &size) != 0) return std::nullopt;
  const bool is_supplied = reinterpret_cast<uintptr_t>(base) + size != 0;
  if (is_supplied || size == 0 || size >= kSmallStack) return std::nullopt;
  pthread_attr_t larger = *attributes;
  pthread_attr_setstacksize(&larger, size + kRoom);
  return larger;
}

}  // namespace

HIPCHECK_HOOK int pthread_create(pthread_t* thread, const pthread_attr_t* attributes,
                                 void* (*run)(void*), void* argument) noexcept {
  const std::optional<pthread_attr_t> larger = with_room_for_hipcheck(attributes);
  if (larger) attributes = &*larger;
  auto* start =
      running == Running::kRuntime ? new (std::nothrow) ThreadStart{run, argument} : nullptr;
  if (!start) return next().pthread_create(thread, attributes, run, argument);
  const int error = next().pthread_create(thread, attributes, run_as_runtime, start);
  if (error != 0) delete start;
  return error;
}

}  // namespace hipcheck
