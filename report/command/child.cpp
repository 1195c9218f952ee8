#include "report/command/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "report/support/output.h"
#include "report/support/text.h"

namespace hipcheck {
namespace {

constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;
constexpr int kKilledBySignal = 128;

// All but those of job control, which must stop the launcher too.
sigset_t signals_to_wait_for() {
  sigset_t signals;
  sigfillset(&signals);
  for (const int signal : {SIGTSTP, SIGTTIN, SIGTTOU}) sigdelset(&signals, signal);
  return signals;
}

// A terminal signals the whole group, and so has reached the child already, except that it tells
// only the session's leader of a hang-up.
bool is_for_child(const siginfo_t& signal, pid_t child) {
  if (signal.si_code > 0) return signal.si_signo == SIGHUP && getsid(0) == getpid();
  return signal.si_pid != child;
}

int wait_for(pid_t child, const sigset_t& signals) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t signal{};
    if (sigwaitinfo(&signals, &signal) > 0 && is_for_child(signal, child)) {
      kill(child, signal.si_signo);
    }
  }
  return status;
}

}  // namespace

ChildResult run_child(const std::vector<std::string>& command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  const sigset_t signals = signals_to_wait_for();
  sigset_t original_mask;
  sigprocmask(SIG_BLOCK, &signals, &original_mask);
  const auto original_action = std::signal(SIGCHLD, SIG_DFL);  // if ignored, no status is kept
  int failure[2];
  const pid_t child = pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw InputError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // the one signal that cannot be passed on
    std::signal(SIGCHLD, original_action);
    sigprocmask(SIG_SETMASK, &original_mask, nullptr);
    execvp(arguments[0], arguments.data());
    _exit(write(failure[1], &errno, sizeof(errno)) > 0 ? kNotFound : kCannotRun);
  }
  close(failure[1]);
  int error = 0;
  const bool started = read(failure[0], &error, sizeof(error)) <= 0;
  close(failure[0]);

  const int status = wait_for(child, signals);
  if (!started) {
    print_diagnostic(fmt::format("cannot run {}: {}", command[0], std::strerror(error)));
    return {.started = false, .status = error == ENOENT ? kNotFound : kCannotRun};
  }
  if (WIFEXITED(status)) return {.status = WEXITSTATUS(status)};
  return {.status = kKilledBySignal + WTERMSIG(status), .signal = WTERMSIG(status)};
}

void die_of(int signal) {
  prctl(PR_SET_DUMPABLE, 0);  // the launcher's core would replace the program's
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
}

}  // namespace hipcheck
