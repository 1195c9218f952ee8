#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "validators/code/launch_log.h"
#include "validators/ordering/ordering.h"
#include "validators/registry/registry.h"

namespace hipcheck {

// Per-thread state, used without a lock. When its thread ends, it is reused for a new thread.
struct ThreadState : RegistryThread {
  CallCounter calls_returned{0};
  LaunchLog* launches = nullptr;
  std::optional<int> device = 0;            // empty if the runtime must be asked
  std::vector<Stream*> per_thread_streams;  // by device
  // A cache of the last stream lookup, valid while that block is live.
  struct {
    uint64_t handle;
    uint64_t serial;
    const BlockRecord* block;
    Stream* stream;
  } last_stream{};
  bool blocks_log_faults = false;  // see absorb_log_fault
  uint64_t last_foreign_page = 0;  // HIP memory that hipcheck never saw allocated
};

inline LaunchLog& launch_log_of(ThreadState& thread) {
  if (!thread.launches) [[unlikely]] {
    thread.launches = &create_launch_log();
  }
  return *thread.launches;
}

extern constinit thread_local ThreadState* this_thread_state;
ThreadState& adopt_thread_state();

inline ThreadState& thread_state() {
  return this_thread_state ? *this_thread_state : adopt_thread_state();
}

}  // namespace hipcheck
