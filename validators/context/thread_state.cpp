#include "validators/context/thread_state.h"

#include <pthread.h>
#include <unistd.h>

#include <utility>

#include "base/per_process.h"
#include "base/process/threads.h"
#include "base/signal_mask.h"
#include "report/log/mirror.h"
#include "validators/host/host_memory.h"
#include "validators/ordering/ordering.h"

namespace hipcheck {
namespace {

void retire_thread_state(void*);

struct IdleStates {
  IdleStates() { pthread_key_create(&thread_exit, retire_thread_state); }
  pthread_key_t thread_exit{};
  SpinLock lock;
  std::vector<ThreadState*> states;
  size_t created = 0;
};

void retire_thread_state(void*) {
  ThreadState* state = std::exchange(this_thread_state, nullptr);
  if (!state) return;
  calls_returned = nullptr;
  ++state->calls_returned;  // the thread may have been cancelled in a call
  for (Stream* stream : std::exchange(state->per_thread_streams, {})) {
    if (stream) per_process<Ordering>().destroy_stream(*stream);
  }
  state->device = 0;
  drop_host_buffer_cache();
  {
    const SignalMask log_faults(SIG_UNBLOCK, signal_set({SIGBUS}));
    state->usage.flush();
  }
  auto& idle = per_process<IdleStates>();
  const std::lock_guard hold(idle.lock);
  idle.states.push_back(state);
}

ThreadState* take_idle_state(IdleStates& idle) {
  const std::lock_guard hold(idle.lock);
  if (idle.states.empty()) {
    // Reserve its place in the idle list now, so that thread exit never allocates it.
    if (++idle.created > idle.states.capacity()) idle.states.reserve(2 * idle.created);
    return nullptr;
  }
  ThreadState* state = idle.states.back();
  idle.states.pop_back();
  return state;
}

}  // namespace

constinit thread_local ThreadState* this_thread_state = nullptr;

ThreadState& adopt_thread_state() {
  auto& idle = per_process<IdleStates>();
  ThreadState* state = take_idle_state(idle);
  if (!state) state = new ThreadState;
  state->record.tid = this_thread_id();
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  state->blocks_log_faults = sigismember(&blocked, SIGBUS) && log_is_mirrored();
  pthread_setspecific(idle.thread_exit, state);
  this_thread_state = state;
  calls_returned = &state->calls_returned;
  return *state;
}

}  // namespace hipcheck
