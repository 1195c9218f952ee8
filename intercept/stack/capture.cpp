#include "intercept/stack/capture.h"

#include <pthread.h>

#include <atomic>
#include <cerrno>
#include <new>
#include <utility>

#include "base/errno_and_cancel_guard.h"
#include "base/other_stack.h"
#include "base/pages.h"
#include "base/process/modules.h"
#include "base/signal_mask.h"
#include "base/spin_lock.h"
#include "intercept/stack/known_stacks.h"
#include "intercept/stack/stack_walker.h"
#include "intercept/thread/running.h"
#include "report/log/log.h"
#include "report/options/options.h"

namespace hipcheck {
namespace {

// About 4 MB of address space, of which a typical thread touches 50 KB.
struct ThreadCache {
  uint64_t code_version;
  uintptr_t frame_pointer;  // the call site's rbp, stored here to be read like a saved one
  ThreadCache* next_spare;
  KnownStacks known;
  StackWalker walker;
  alignas(16) std::array<std::byte, 64 << 10> stack;  // for walking a new stack
};

// The low bits count the calls of dlclose in progress, so that no cache matches during one.
constexpr uint64_t kVersionStep = uint64_t{1} << 20;
constinit std::atomic<uint64_t> code_version{kVersionStep};
constinit std::atomic<uint64_t> unloads_seen{0};

constinit pthread_key_t thread_exit_key{};
constinit std::atomic<bool> has_thread_exit_key{false};
constinit SpinLock spares_lock;
constinit ThreadCache* spares = nullptr;

struct StackCaptureState {
  ThreadCache* cache;
  bool capturing;
  bool exiting;
  bool capturing_at_fork;
  uint32_t unloads_in_progress;
};
constinit thread_local StackCaptureState self{};

// Keeps a signal handler out of the cache, and out of the locks that a capture takes.
void set_capturing(bool capturing) {
  std::atomic_signal_fence(std::memory_order_seq_cst);
  self.capturing = capturing;
  std::atomic_signal_fence(std::memory_order_seq_cst);
}

ThreadCache* take_cache() {
  {
    const std::lock_guard hold(spares_lock);
    if (spares) return std::exchange(spares, spares->next_spare);
  }
  return new (map_pages(sizeof(ThreadCache))) ThreadCache;
}

void give_back_cache() {
  ThreadCache* cache = std::exchange(self.cache, nullptr);
  if (!cache) return;
  cache->known.clear();
  cache->walker.forget_stack_memory();
  const std::lock_guard hold(spares_lock);
  cache->next_spare = std::exchange(spares, cache);
}

void on_thread_exit(void*) {
  set_capturing(true);
  self.exiting = true;
  give_back_cache();
  set_capturing(false);
}

void notice_unloads() {
  const uint64_t unloads = loader_counts().unloads;
  if (unloads == unloads_seen) return;
  record_library_unloaded();
  forget_cached_stacks();
  unloads_seen = unloads;
}

StackId walk_and_remember(ThreadCache& cache, const CallSite& site, StackUse use) {
  if (code_version % kVersionStep != 0) notice_unloads();
  if (!libunwind_is_loaded()) return intern_stack({&site.return_address, 1}, use);
  const uint64_t version = code_version / kVersionStep * kVersionStep;
  if (std::exchange(cache.code_version, version) != version) {
    cache.known.clear();
    cache.walker.forget_code();
  }
  cache.frame_pointer = site.frame_pointer;
  // During a dlclose the fast path always misses, so check the cache here.
  if (code_version != version) {
    if (const StackId known = cache.known.find(site.return_address, site.stack_pointer))
      return known;
  }
  const auto [frames, readings] = cache.walker.walk(site.return_address, site.stack_pointer,
                                                    &cache.frame_pointer, options().num_callers);
  const StackId stack = intern_stack(frames, use);
  if (stack != 0)
    cache.known.add(site.return_address, site.stack_pointer, readings, cache.walker, stack);
  return stack;
}

[[gnu::noinline]] StackId capture_new_stack(const CallSite& site, StackUse use) noexcept {
  const RunningAs hipcheck(Running::kHipcheck);
  const int saved_errno = errno;
  StackId stack = 0;
  try {
    if (!self.cache) {
      self.cache = take_cache();
      if (!self.exiting && has_thread_exit_key) pthread_setspecific(thread_exit_key, self.cache);
    }
    // Block signals: a garbage collector's handler must not find the thread on an unknown stack.
    const SignalMask quiet(SIG_SETMASK, all_signals_but({SIGBUS, SIGSEGV}));
    call_on_stack(self.cache->stack, [&] { stack = walk_and_remember(*self.cache, site, use); });
  } catch (const std::bad_alloc&) {
    stack = 0;
  }
  // This thread's key destructor has already run, so nothing else would return the cache.
  if (self.exiting) give_back_cache();
  errno = saved_errno;
  set_capturing(false);
  return stack;
}

}  // namespace

const char* load_unwinder() noexcept {
  if (libunwind_is_loaded()) return nullptr;
  const RunningAs hipcheck(Running::kHipcheck);
  const ErrnoAndCancelGuard guard;
  static const bool kHasKey = pthread_key_create(&thread_exit_key, on_thread_exit) == 0;
  has_thread_exit_key = kHasKey;
  try {
    return kHasKey ? load_libunwind() : "no thread-specific key is left";
  } catch (const std::bad_alloc&) {
    return "out of memory";
  }
}

StackId capture_stack(const CallSite& site, StackUse use) noexcept {
  if (self.capturing) [[unlikely]] {
    return 0;
  }
  set_capturing(true);
  ThreadCache* cache = self.cache;
  if (cache && cache->code_version == code_version.load(std::memory_order_acquire)) [[likely]] {
    cache->frame_pointer = site.frame_pointer;
    if (const StackId known = cache->known.find(site.return_address, site.stack_pointer)) {
      set_capturing(false);
      return known;
    }
  }
  return capture_new_stack(site, use);
}

void forget_cached_stacks() noexcept { code_version += kVersionStep; }

UnloadWatch::UnloadWatch() {
  ++self.unloads_in_progress;
  ++code_version;
}

UnloadWatch::~UnloadWatch() {
  notice_unloads();
  --code_version;
  --self.unloads_in_progress;
}

void stacks_before_fork() {
  // A signal handler that forks in the middle of a capture must not wait for that capture.
  self.capturing_at_fork = self.capturing;
  if (self.capturing_at_fork) return;
  set_capturing(true);
  pause_learning();
  spares_lock.lock();
}

void stacks_after_fork(bool in_child) {
  if (in_child) {
    code_version = (code_version / kVersionStep + 1) * kVersionStep + self.unloads_in_progress;
  }
  if (self.capturing_at_fork) return;
  spares_lock.unlock();
  resume_learning();
  set_capturing(false);
}

}  // namespace hipcheck
