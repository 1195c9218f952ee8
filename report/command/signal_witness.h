// A signal sent to a whole process group or job reaches the program directly, so the launcher must
// not forward it too. siginfo does not say how a signal was addressed, so the launcher keeps an
// idle process, the witness, in its group and asks whether it received the same signal.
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

  // Blocks for about 20 ms when the answer is no.
  bool also_got(const signalfd_siginfo& signal) const;

 private:
  pid_t process_ = -1;
  int link_ = -1;
};

}  // namespace hipcheck
