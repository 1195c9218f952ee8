#include "validators/host/leaks/thread_snapshot.h"

#include <dlfcn.h>
#include <gnu/libc-version.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/user.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <string>

#include "validators/host/process/process_memory.h"
#include "validators/host/process/threads.h"
#include "validators/host/stack/frames.h"

// clone, under the name that sanitizers leave alone.
extern "C" int __clone(int (*run)(void*), void* stack, int flags, void* argument, ...);

namespace hipcheck {
namespace {

using Knowledge = ThreadSnapshot::Knowledge;

// A function that calls nothing may use this much below its stack pointer.
constexpr uintptr_t kRedZone = 128;

Dl_info code_at(uintptr_t address) {
  Dl_info info{};
  dladdr(reinterpret_cast<void*>(address), &info);
  return info;
}

// The tracer shares the memory of its parent, even errno, so it keeps to raw system calls.
long trace(int request, pid_t thread, void* data = nullptr) {
  return syscall(SYS_ptrace, request, thread, nullptr, data);
}

void read_registers(ThreadSnapshot& state) {
  if (trace(PTRACE_SEIZE, state.id) != 0 || trace(PTRACE_INTERRUPT, state.id) != 0) return;
  // A thread in an uninterruptible wait does not stop. The tracer's exit lets go of it.
  constexpr int kPolls = 2000;
  constexpr timespec kPause{0, 100'000};
  int status = 0;
  for (int poll = 0; syscall(SYS_wait4, state.id, &status, __WALL | WNOHANG, nullptr) == 0;
       ++poll) {
    if (poll == kPolls) return;
    syscall(SYS_nanosleep, &kPause, nullptr);
  }
  user_regs_struct general{};
  user_fpregs_struct vector{};
  if (trace(PTRACE_GETREGS, state.id, &general) == 0) {
    // A system call is made from a function of its own, which keeps nothing in vector registers.
    if (static_cast<long>(general.orig_rax) < 0) trace(PTRACE_GETFPREGS, state.id, &vector);
    static_assert(sizeof general + sizeof vector.xmm_space <= sizeof state.registers);
    std::memcpy(state.registers.data(), vector.xmm_space, sizeof vector.xmm_space);
    std::memcpy(&state.registers[sizeof vector.xmm_space / 8], &general, sizeof general);
    state.stack_pointer = general.rsp - kRedZone;
    state.thread_pointer = general.fs_base;
    state.knowledge = Knowledge::kComplete;
  }
  // If it stopped for a signal of the program's, it still gets that signal.
  const long signal = WIFSTOPPED(status) && status >> 16 == 0 ? WSTOPSIG(status) : 0;
  trace(PTRACE_DETACH, state.id, reinterpret_cast<void*>(signal));
}

struct TraceJob {
  std::span<ThreadSnapshot> states;
  std::atomic<bool> permitted{false};
};

// A thread cannot trace its own process, so a short-lived process in the same memory does.
void trace_all(std::span<ThreadSnapshot> states) {
  TraceJob job{states};
  const auto run = [](void* argument) {
    auto& shared = *static_cast<TraceJob*>(argument);
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    while (!shared.permitted) syscall(SYS_sched_yield);
    for (ThreadSnapshot& state : shared.states) read_registers(state);
    return 0;
  };
  std::vector<max_align_t> stack(4096);
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t tracer = __clone(run, stack.data() + stack.size(),
                               CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_UNTRACED, &job);
  if (tracer > 0) {
    prctl(PR_SET_PTRACER, tracer);
    job.permitted = true;
    while (syscall(SYS_wait4, tracer, nullptr, __WALL, nullptr) < 0 && errno == EINTR) {
    }
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

// Where tracing is forbidden, the kernel still tells where a waiting thread's stack is:
// "number arguments... stack_pointer instruction_pointer", or "running".
void read_waiting_state(ThreadSnapshot& state) {
  const std::string path = "/proc/self/task/" + std::to_string(state.id) + "/syscall";
  std::string line(256, '\0');
  line.resize(InputFile(path).read(0, line.data(), line.size()));
  if (line.starts_with("running")) return;
  line.resize(std::min(line.size(), line.rfind(' ')));
  state.stack_pointer = std::strtoull(line.c_str() + (line.rfind(' ') + 1), nullptr, 16);
  state.knowledge = state.stack_pointer ? Knowledge::kStackOnly : Knowledge::kGone;
}

}  // namespace

ThreadSnapshot snapshot_this_thread(const CallSite& site) {
  ThreadSnapshot state{gettid(), Knowledge::kComplete, site.stack_pointer, this_thread_pointer()};
  const void* libc = code_at(reinterpret_cast<uintptr_t>(gnu_get_libc_version())).dli_fbase;
  const bool in_exit = code_at(site.return_address).dli_fbase == libc;
  bool called_exit = false;
  for_each_frame(site, [&](const StackFrame& frame) {
    if (called_exit || frame.stack_pointer == site.stack_pointer) {
      state.stack_pointer = frame.stack_pointer;
      std::copy(frame.callee_saved.begin(), frame.callee_saved.end(), state.registers.begin());
    }
    if (called_exit || !in_exit) return false;
    const char* function = code_at(frame.return_address - 1).dli_sname;
    called_exit = function && std::strcmp(function, "exit") == 0;
    return true;
  });
  return state;
}

std::vector<ThreadSnapshot> snapshot_threads(std::span<const pid_t> threads) {
  std::vector<ThreadSnapshot> states;
  for (const pid_t thread : threads) states.push_back({thread});
  if (!states.empty()) trace_all(states);
  for (ThreadSnapshot& state : states) {
    if (state.knowledge == Knowledge::kNone) read_waiting_state(state);
  }
  return states;
}

}  // namespace hipcheck
