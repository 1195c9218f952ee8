#include "tests/unit/stack/frames.h"

#include <alloca.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unwind.h>

#include <algorithm>
#include <array>
#include <csignal>

#include "base/pages.h"
#include "intercept/stack/capture.h"
#include "report/log/log.h"
#include "report/options/options.h"

namespace hipcheck::test {
namespace {

struct Path {
  std::span<const Step> steps;
  FunctionRef<void()> innermost;
};

void descend(Path path);

// Also keeps the call before it from becoming a jump.
[[gnu::always_inline]] inline void keep(const void* local) {
  asm volatile("" : : "r"(local) : "memory");
}

template <size_t kBytes, size_t kAlignment, bool kAlloca, int kVariant = 0>
[[gnu::noinline]] void plain_frame(const Path& rest, size_t alloca_bytes) {
  alignas(kAlignment) std::array<char, kBytes> local;
  keep(&local);
  if constexpr (kAlloca) keep(alloca(alloca_bytes));
  descend(rest);
  asm volatile("" : : "r"(kVariant));
}

[[gnu::noinline]] void clobbering_frame(const Path& rest, size_t value) {
  asm volatile("mov %0, %%rbp" : : "r"(value) : "rbp");
  descend(rest);
  keep(nullptr);
}

// Reading past either end faults.
class GuardedStack {
 public:
  static constexpr size_t kBytes = size_t{256} << 10;
  GuardedStack() { mprotect(base(), kBytes, PROT_READ | PROT_WRITE); }
  GuardedStack(const GuardedStack&) = delete;
  GuardedStack& operator=(const GuardedStack&) = delete;
  ~GuardedStack() { munmap(mapping_, kMapped); }
  stack_t get() const { return {.ss_sp = base(), .ss_flags = 0, .ss_size = kBytes}; }

 private:
  static constexpr size_t kMapped = kBytes + 2 * kPageSize;
  void* base() const { return static_cast<char*>(mapping_) + kPageSize; }
  void* mapping_ = mmap(nullptr, kMapped, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
};

thread_local const Path* handed_over = nullptr;

void resume_path(int) {
  descend(*handed_over);
  keep(nullptr);
}

void signal_frame(const Path& rest, size_t) {
  struct sigaction action{};
  action.sa_handler = resume_path;
  action.sa_flags = SA_NODEFER;
  sigaction(SIGUSR1, &action, nullptr);
  handed_over = &rest;
  raise(SIGUSR1);
}

void signal_frame_on_own_stack(const Path& rest, size_t) {
  stack_t before{};
  sigaltstack(nullptr, &before);
  // The alternate stack is in use further out, perhaps beyond a coroutine.
  if (before.ss_flags != SS_DISABLE) return signal_frame(rest, 0);
  const GuardedStack memory;
  const stack_t stack = memory.get();
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = resume_path;
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGUSR2, &action, nullptr);
  handed_over = &rest;
  raise(SIGUSR2);
  sigaltstack(&before, nullptr);
}

void coroutine_frame(const Path& rest, size_t) {
  const GuardedStack memory;
  ucontext_t caller;
  ucontext_t coroutine;
  getcontext(&coroutine);
  coroutine.uc_stack = memory.get();
  coroutine.uc_link = &caller;
  makecontext(&coroutine, [] { resume_path(0); }, 0);
  handed_over = &rest;
  swapcontext(&caller, &coroutine);
}

[[gnu::noinline]] void descend(Path path) {
  static constexpr std::array<void (*)(const Path&, size_t), kFrameShapes> kShapes = {
      plain_frame<8, 8, false>,
      plain_frame<8, 8, false, 1>,
      plain_frame<5000, 8, false>,
      plain_frame<8, 8, true>,
      plain_frame<64, 64, false>,
      plain_frame<64, 64, true>,
      clobbering_frame,
      signal_frame,
      signal_frame_on_own_stack,
      coroutine_frame};
  if (path.steps.empty()) {
    path.innermost();
  } else {
    const Step step = path.steps.front();
    kShapes[static_cast<size_t>(step.frame)]({path.steps.subspan(1), path.innermost},
                                             step.alloca_bytes);
  }
  keep(nullptr);
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* frames) {
  int interrupted = 0;
  if (const uintptr_t address = _Unwind_GetIPInfo(context, &interrupted)) {
    static_cast<Frames*>(frames)->push_back(address + interrupted);
  }
  return _URC_NO_REASON;
}

}  // namespace

void call_through(std::span<const Step> steps, FunctionRef<void()> innermost) {
  descend({steps, innermost});
}

[[gnu::noinline]] Stacks stacks_here() {
  const CallSite site = this_call_site();
  const auto captured = frames_of(capture_stack(site));
  Frames all;
  _Unwind_Backtrace(add_frame, &all);
  all.erase(all.begin(), std::find(all.begin(), all.end(), site.return_address));
  all.resize(std::min<size_t>(all.size(), options().num_callers));
  return {{captured.begin(), captured.end()}, all};
}

[[gnu::noinline]] uint32_t capture_here() { return capture_stack(this_call_site()); }

}  // namespace hipcheck::test
