#include "report/command/child.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "base/output.h"
#include "base/signal_mask.h"
#include "base/text.h"
#include "report/command/signal_witness.h"

namespace hipcheck {
namespace {

constexpr int kCannotRun = 126;
constexpr int kNotFound = 127;
constexpr int kKilledBySignal = 128;

void pass_on(const signalfd_siginfo& signal, pid_t child, const SignalWitness& witness) {
  const auto number = static_cast<int>(signal.ssi_signo);
  const bool is_about_child = number == SIGCHLD && signal.ssi_code > 0;
  if (is_about_child) return;
  // Asked in any case: a copy left pending in the witness would swallow the next such signal.
  const bool reached_the_group = witness.also_got(signal);
  if (static_cast<pid_t>(signal.ssi_pid) == child) return;
  if (!reached_the_group || getpgid(child) != getpgrp()) {
    kill(child, number);
  } else if (number < SIGRTMIN) {
    // timeout(1) signals its child and then the group. Drop our second copy, since a program run
    // directly would see the two merged.
    const sigset_t only = signal_set({number});
    const timespec at_once{};
    sigtimedwait(&only, nullptr, &at_once);
  }
}

int wait_for(pid_t child, const Descriptor& signals, const SignalWitness& witness, Inbox& inbox) {
  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    pollfd sources[] = {{signals.fd(), POLLIN}, {inbox.fd(), POLLIN}};
    poll(sources, std::size(sources), -1);
    inbox.serve();
    if (signalfd_siginfo signal{}; read(signals.fd(), &signal, sizeof signal) > 0) {
      pass_on(signal, child, witness);
    }
  }
  return status;
}

}  // namespace

ChildResult run_child(const std::vector<std::string>& command, Inbox& inbox) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);

  // Job-control signals stay unblocked, because they must stop the launcher too.
  const sigset_t signals = all_signals_but({SIGTSTP, SIGTTIN, SIGTTOU});
  sigset_t original_mask;
  sigprocmask(SIG_BLOCK, &signals, &original_mask);
  const auto original_action = std::signal(SIGCHLD, SIG_DFL);  // SIG_IGN loses the status
  const Descriptor received(signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK));
  int failure[2];
  const pid_t child = received && pipe2(failure, O_CLOEXEC) == 0 ? fork() : -1;
  if (child < 0) throw InputError(fmt::format("cannot start a process: {}", std::strerror(errno)));
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // SIGKILL cannot be forwarded
    std::signal(SIGCHLD, original_action);
    sigprocmask(SIG_SETMASK, &original_mask, nullptr);
    execvp(arguments[0], arguments.data());
    _exit(write(failure[1], &errno, sizeof(errno)) > 0 ? kNotFound : kCannotRun);
  }
  close(failure[1]);
  // Start the witness after the child, so that any group signal it sees reached the child too.
  const SignalWitness witness(command);
  int error = 0;
  const bool started = read(failure[0], &error, sizeof(error)) <= 0;
  close(failure[0]);

  const int status = wait_for(child, received, witness, inbox);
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
  const SignalMask deliver(SIG_UNBLOCK, signal_set({signal}));
  raise(signal);
}

}  // namespace hipcheck
