#include "intercept/process/bus_errors.h"

#include <mutex>

#include "base/errno_and_cancel_guard.h"
#include "base/signal_mask.h"
#include "base/spin_lock.h"
#include "intercept/process/next_functions.h"
#include "report/log/mirror.h"
#include "validators/context/thread_state.h"

namespace hipcheck {
namespace {

// A pid, not a flag: a child of vfork shares this memory but has its own signal actions.
constinit std::atomic<pid_t> claiming_process{0};
constinit SpinLock action_lock;
constinit struct sigaction programs_action{};

bool is_claimed(int signal) { return signal == SIGBUS && claiming_process == getpid(); }

void on_bus_error(int signal, siginfo_t* info, void* context) {
  const bool is_fault = info->si_code > 0;
  if (const ErrnoAndCancelGuard guard;
      is_fault && absorb_log_fault(reinterpret_cast<uintptr_t>(info->si_addr))) {
    return;
  }
  const struct sigaction action = programs_action;
  if (action.sa_handler == SIG_IGN && !is_fault) return;
  if (action.sa_handler == SIG_IGN || action.sa_handler == SIG_DFL) {
    next().signal(signal, SIG_DFL);
    if (!is_fault) raise(signal);  // a fault recurs on return
    return;
  }
  if (action.sa_flags & SA_RESETHAND) programs_action.sa_handler = SIG_DFL;
  action.sa_sigaction(signal, info, context);
}

// Saves the installed action as the program's, and installs hipcheck's handler in its place.
void install_in_front() {
  struct sigaction action{};
  next().sigaction(SIGBUS, nullptr, &action);
  if (action.sa_sigaction == on_bus_error) return;
  programs_action = action;
  action.sa_sigaction = on_bus_error;
  action.sa_flags = static_cast<int>((action.sa_flags | SA_SIGINFO) & ~SA_RESETHAND);
  next().sigaction(SIGBUS, &action, nullptr);
}

// Runs `change`, which sets the action through libc, and returns the program's previous action.
struct sigaction change_action(FunctionRef<void()> change) {
  const SignalMask quiet(SIG_BLOCK, all_signals_but({}));
  const std::lock_guard hold(action_lock);
  const struct sigaction before = programs_action;
  change();
  install_in_front();
  return before;
}

// A fault that a thread has blocked ends the process, so its HIP calls must then unblock SIGBUS.
int set_mask(decltype(&::sigprocmask) set, int how, const sigset_t* signals, sigset_t* before) {
  const bool names_it = signals && sigismember(signals, SIGBUS) == 1;
  const int result = set(how, signals, before);
  if (result == 0 && this_thread_state && signals && (names_it || how == SIG_SETMASK)) {
    this_thread_state->blocks_log_faults = names_it && how != SIG_UNBLOCK && log_is_mirrored();
  }
  return result;
}

sighandler_t set_handler(decltype(&::signal) set, int signal, sighandler_t handler) {
  if (!is_claimed(signal) || handler == SIG_ERR) return set(signal, handler);
  return change_action([&] { set(signal, handler); }).sa_handler;
}

}  // namespace

void claim_bus_errors() {
  claiming_process = getpid();
  change_action([] {});
}

void release_bus_errors_in_child() {
  action_lock.unlock();
  if (claiming_process.exchange(0) != 0) next().sigaction(SIGBUS, &programs_action, nullptr);
}

HIPCHECK_HOOK int sigaction(int signal, const struct sigaction* action,
                            struct sigaction* before) noexcept {
  if (!is_claimed(signal)) return next().sigaction(signal, action, before);
  const struct sigaction last = change_action([&] { next().sigaction(signal, action, nullptr); });
  if (before) *before = last;
  return 0;
}

HIPCHECK_HOOK int sigprocmask(int how, const sigset_t* signals, sigset_t* before) noexcept {
  return set_mask(next().sigprocmask, how, signals, before);
}

HIPCHECK_HOOK int pthread_sigmask(int how, const sigset_t* signals, sigset_t* before) noexcept {
  return set_mask(next().pthread_sigmask, how, signals, before);
}

HIPCHECK_HOOK sighandler_t signal(int signal, sighandler_t handler) noexcept {
  return set_handler(next().signal, signal, handler);
}

// What `signal` means in strict ISO C.
HIPCHECK_HOOK sighandler_t __sysv_signal(int signal, sighandler_t handler) noexcept {
  return set_handler(next().__sysv_signal, signal, handler);
}

}  // namespace hipcheck
