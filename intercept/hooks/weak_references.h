// A program may test a weak reference to learn whether a HIP function exists. The loader binds it
// to hipcheck's wrapper, so hipcheck resets it to null if the runtime lacks the function.
#pragma once

namespace hipcheck {

// Call at start-up.
void start_clearing_weak_references();

// False until start-up, because a sanitizer calls dlsym before instrumented code can run.
inline constinit bool clears_weak_references = false;

// Handles modules loaded since the last call. Called from dlsym, since dlopen is not interposed.
void clear_new_weak_references() noexcept;

}  // namespace hipcheck
