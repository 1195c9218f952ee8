#include "base/process/threads.h"

#include <dirent.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <optional>

#include "base/errno_and_cancel_guard.h"
#include "base/sparse_table.h"

namespace hipcheck {
namespace {

constexpr int kThreadIdBits = 22;

// By thread id: equals `generation` for a runtime thread. Incrementing that clears every mark.
constinit SparseTable<std::atomic<uint32_t>, kThreadIdBits, 12> runtime_threads;
constinit std::atomic<uint32_t> generation{1};
constinit uintptr_t first_thread_pointer = 0;

[[gnu::constructor]] void remember_main_thread() { first_thread_pointer = this_thread_pointer(); }

void mark_this_thread(uint32_t value) {
  if (auto* mark = runtime_threads.find_or_add(this_thread_id())) *mark = value;
}

[[gnu::noinline]] AddressRange ask_for_stack() {
  // With no stack limit, glibc lets the main stack reach down to the heap.
  constexpr size_t kDeepest = size_t{1} << 30;
  const ErrnoAndCancelGuard guard;
  pthread_attr_t attributes;
  void* base = nullptr;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &base, &size);
    pthread_attr_destroy(&attributes);
  }
  const uintptr_t end = reinterpret_cast<uintptr_t>(base) + size;
  return AddressRange::between(end - std::min(size, kDeepest), end);
}

}  // namespace

pid_t this_thread_id() { return static_cast<pid_t>(syscall(SYS_gettid)); }

AddressRange this_thread_stack() {
  constinit thread_local std::optional<AddressRange> stack;
  if (!stack) [[unlikely]] {
    stack = ask_for_stack();
  }
  return *stack;
}

uintptr_t main_thread_pointer() { return first_thread_pointer; }

RuntimeThreadMark::RuntimeThreadMark() { mark_this_thread(generation); }
RuntimeThreadMark::~RuntimeThreadMark() { mark_this_thread(0); }

void forget_runtime_threads() { ++generation; }

std::vector<pid_t> other_program_threads() {
  std::vector<pid_t> threads;
  const std::unique_ptr<DIR, int (*)(DIR*)> tasks(opendir("/proc/self/task"), closedir);
  if (!tasks) return threads;
  while (const dirent* entry = readdir(tasks.get())) {
    const auto thread = static_cast<pid_t>(std::strtol(entry->d_name, nullptr, 10));
    const auto* mark = runtime_threads.find(thread);
    if (thread > 0 && thread != this_thread_id() && !(mark && *mark == generation)) {
      threads.push_back(thread);
    }
  }
  return threads;
}

}  // namespace hipcheck
