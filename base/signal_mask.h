#pragma once

#include <csignal>
#include <initializer_list>

namespace hipcheck {

inline sigset_t signal_set(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

inline sigset_t all_signals_but(std::initializer_list<int> signals) {
  sigset_t set;
  sigfillset(&set);
  for (const int signal : signals) sigdelset(&set, signal);
  return set;
}

// Changes the calling thread's signal mask for as long as it lives.
class SignalMask {
 public:
  SignalMask(int how, const sigset_t& signals) { pthread_sigmask(how, &signals, &before_); }
  SignalMask(const SignalMask&) = delete;
  SignalMask& operator=(const SignalMask&) = delete;
  ~SignalMask() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

}  // namespace hipcheck
