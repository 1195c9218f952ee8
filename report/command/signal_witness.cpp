#include "report/command/signal_witness.h"

#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <stdexcept>

#include "base/files.h"
#include "base/signal_mask.h"

namespace hipcheck {
namespace {

// pkill and killall match by name. The witness should match only when the program does, so it
// erases the launcher's name and options from its command line.
void drop_launcher_name(const std::vector<std::string>& command) {
  constexpr size_t kLongestCommandLine = size_t{1} << 30;
  prctl(PR_SET_NAME, "signal-witness");
  try {
    size_t own_bytes = read_file("/proc/self/cmdline", kLongestCommandLine).size();
    for (const std::string& word : command) own_bytes -= std::min(own_bytes, word.size() + 1);
    std::memset(program_invocation_name, ' ', own_bytes);
  } catch (const std::runtime_error&) {
    return;  // without /proc, pkill cannot match names either
  }
}

[[noreturn]] void answer_questions(int link) {
  // A job's processes are signalled one after another.
  constexpr timespec kGrace{.tv_nsec = 20'000'000};
  for (signalfd_siginfo asked{}; recv(link, &asked, sizeof asked, 0) > 0;) {
    const sigset_t only = signal_set({static_cast<int>(asked.ssi_signo)});
    siginfo_t own{};
    bool got_it = false;
    while (!got_it && TEMP_FAILURE_RETRY(sigtimedwait(&only, &own, &kGrace)) > 0) {
      got_it = static_cast<uint32_t>(own.si_pid) == asked.ssi_pid;
    }
    send(link, &got_it, sizeof got_it, MSG_NOSIGNAL);
  }
  _exit(0);
}

}  // namespace

SignalWitness::SignalWitness(const std::vector<std::string>& command) {
  int ends[2];
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) return;
  process_ = fork();
  if (process_ == 0) {
    const SignalMask deaf(SIG_BLOCK, all_signals_but({}));
    close(ends[0]);
    drop_launcher_name(command);
    answer_questions(ends[1]);
  }
  close(ends[1]);
  link_ = ends[0];
  constexpr timeval kPatience{.tv_sec = 1};  // the witness may be stopped
  setsockopt(link_, SOL_SOCKET, SO_RCVTIMEO, &kPatience, sizeof kPatience);
}

SignalWitness::~SignalWitness() {
  close(link_);
  if (process_ > 0 && kill(process_, SIGKILL) == 0) waitpid(process_, nullptr, 0);
}

bool SignalWitness::also_got(const signalfd_siginfo& signal) const {
  bool answer = false;
  while (recv(link_, &answer, sizeof answer, MSG_DONTWAIT) > 0) answer = false;  // stale answers
  if (send(link_, &signal, sizeof signal, MSG_NOSIGNAL) > 0) {
    TEMP_FAILURE_RETRY(recv(link_, &answer, sizeof answer, 0));
  }
  return answer;
}

}  // namespace hipcheck
