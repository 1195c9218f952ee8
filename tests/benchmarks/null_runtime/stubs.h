// A libamdhip64 that does nothing, for timing hipcheck alone. tests/stand_in builds on it.
#pragma once

namespace null_hip {
void* new_handle();
// Returns `status`, and leaves it for hipGetLastError as HIP 7 does.
int returned(int status);
}  // namespace null_hip

// Ignores its arguments and returns hipSuccess.
#define SUCCEEDS(name) \
  extern "C" int name() { return 0; }

// The same, and stores a new handle where its first argument points.
#define MAKES_HANDLE(name)                        \
  extern "C" int name(void** handle) {            \
    if (handle) *handle = null_hip::new_handle(); \
    return 0;                                     \
  }
