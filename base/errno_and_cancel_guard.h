#pragma once
#include <pthread.h>

#include <cerrno>

namespace hipcheck {

// A scope guard for hipcheck's own system calls: restores errno and disables thread cancellation.
class ErrnoAndCancelGuard {
 public:
  ErrnoAndCancelGuard() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_); }
  ErrnoAndCancelGuard(const ErrnoAndCancelGuard&) = delete;
  ErrnoAndCancelGuard& operator=(const ErrnoAndCancelGuard&) = delete;
  ~ErrnoAndCancelGuard() {
    pthread_setcancelstate(cancel_state_, nullptr);
    errno = errno_;
  }

 private:
  int errno_ = errno;
  int cancel_state_ = 0;
};

}  // namespace hipcheck
