// A signal that is sent to a whole process group or job reaches the program by itself, and must not
// be passed on as well. Nothing in a signal says how it was addressed, so the launcher keeps an
// idle process in its group, and asks whether that got the signal too.
#pragma once

#include <sys/signalfd.h>
#include <sys/types.h>

#include <string>
#include <vector>

namespace hipcheck {

class SignalWitness {
 public:
  // The signals of interest must be blocked already. `command` is the program's.
  explicit SignalWitness(const std::vector<std::string>& command);
  SignalWitness(const SignalWitness&) = delete;
  SignalWitness& operator=(const SignalWitness&) = delete;
  ~SignalWitness();

  // Takes some 20 ms to say no.
  bool also_got(const signalfd_siginfo& signal) const;

 private:
  pid_t process_ = -1;
  int link_ = -1;
};

}  // namespace hipcheck
