// A program may test a weak reference to learn whether a HIP function exists. The loader binds it
// to hipcheck's wrapper, so where the wrapper hides no function, hipcheck makes it null again.
#pragma once

namespace hipcheck {

// At start-up.
void start_clearing_weak_references();

// False until then. A sanitizer calls dlsym before it can run any instrumented code.
inline constinit bool clears_weak_references = false;

// In the modules that have been loaded since. dlopen is not hooked, but dlsym follows it.
void clear_new_weak_references() noexcept;

}  // namespace hipcheck
