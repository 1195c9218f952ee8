// The next definitions of the interposed functions: libc's, another allocator's or a sanitizer's.
#pragma once
#include <malloc.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <cstdlib>

#include "intercept/thread/running.h"
#include "report/live/run.h"

#define HIPCHECK_HOOK extern "C" [[gnu::visibility("default")]]

// clang-format off
#define HIPCHECK_HOOKED_FUNCTIONS(X) \
  X(malloc) X(calloc) X(realloc) X(free) X(memalign) X(aligned_alloc) X(posix_memalign) X(valloc) \
  X(pvalloc) X(malloc_usable_size) X(mmap) X(munmap) X(mprotect) X(mremap) X(sbrk) X(brk) \
  X(pthread_create) X(sigaction) X(signal) X(__sysv_signal) X(sigprocmask) X(pthread_sigmask)
// clang-format on

namespace hipcheck {

struct NextFunctions {
#define HIPCHECK_MEMBER(name) decltype(&::name) name;
  HIPCHECK_HOOKED_FUNCTIONS(HIPCHECK_MEMBER)
#undef HIPCHECK_MEMBER
};

extern constinit NextFunctions next_functions;
extern constinit std::atomic<bool> next_functions_found;
void find_next_functions();

// The first call comes before any constructor, and before there is a second thread.
inline const NextFunctions& next() {
  if (!next_functions_found.load(std::memory_order_relaxed)) [[unlikely]] {
    find_next_functions();
  }
  return next_functions;
}

// Whether a release by this thread must be checked against HIP's memory.
inline bool is_program_using_hip() { return running == Running::kProgram && run_has_begun(); }

}  // namespace hipcheck
