// Descriptors, signals, stacks and limits that a checker cannot take for granted.
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <fstream>
#include <utility>

#include "tests/programs/hostile/hostile.h"

using hostile::overrun;
using hostile::work;

namespace {

void limit(int resource, rlim_t most) {
  rlimit bounds{};
  getrlimit(resource, &bounds);
  bounds.rlim_cur = most;
  REQUIRE(setrlimit(resource, &bounds) == 0);
}

void handle(int signal, void (*handler)(int)) {
  struct sigaction action{};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART | SA_ONSTACK;
  sigaction(signal, &action, nullptr);
}

void* map_page(int protection) {
  return mmap(nullptr, 4096, protection, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

}  // namespace

MODE(closed_stderr) {
  close(STDERR_FILENO);
  overrun();
}

MODE(stderr_to_stdout) {
  work();
  dup2(STDOUT_FILENO, STDERR_FILENO);
  overrun();
}

MODE(stderr_is_a_broken_pipe) {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  dup2(ends[1], STDERR_FILENO);
  close(ends[0]);
  overrun();
}

// The numbers are then given to files of the program's, which must stay empty.
MODE(closes_all_descriptors) {
  work();
  closefrom(STDERR_FILENO + 1);
  std::array<int, 16> files{};
  for (int& file : files) file = memfd_create("data", 0);
  for (int round = 0; round < 100; ++round) work();
  overrun();
  for (const int file : files) REQUIRE(lseek(file, 0, SEEK_END) == 0);
}

MODE(no_descriptor_is_left) {
  work();
  limit(RLIMIT_NOFILE, 3);
  static std::array<char, 64> global;
  static void* kept;
  hipMalloc(&kept, global.size());
  hipMemcpy(kept, global.data(), global.size(), hipMemcpyHostToDevice);
  overrun();
}

// As a garbage collector's write barrier does.
MODE(own_fault_handler) {
  static void* page = map_page(PROT_NONE);
  struct sigaction before{};
  struct sigaction after{};
  work();
  handle(SIGSEGV, [](int) { mprotect(page, 4096, PROT_READ | PROT_WRITE); });
  sigaction(SIGSEGV, nullptr, &before);
  *static_cast<volatile char*>(page) = 1;
  overrun();
  sigaction(SIGSEGV, nullptr, &after);
  REQUIRE(after.sa_handler == before.sa_handler);
}

// The handler interrupts every part of a call, and uses functions that are hooked.
MODE(signal_storm) {
  work();
  static std::array<char, 1 << 15> alternate;
  const stack_t stack{alternate.data(), 0, alternate.size()};
  sigaltstack(&stack, nullptr);
  handle(SIGALRM, [](int) { munmap(map_page(PROT_READ), 4096); });
  itimerval timer{{0, 100}, {0, 100}};
  setitimer(ITIMER_REAL, &timer, nullptr);
  for (int round = 0; round < 2000; ++round) work();
  overrun();
  timer = {};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

MODE(killed_after_an_error) {
  overrun();
  raise(SIGKILL);
}

MODE(small_thread_stack) {
  work();
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 32 << 10);
  pthread_t thread{};
  const auto body = [](void*) -> void* {
    work();
    overrun();
    return nullptr;
  };
  REQUIRE(pthread_create(&thread, &attributes, body, nullptr) == 0);
  pthread_join(thread, nullptr);
}

MODE(coroutine_on_the_heap) {
  work();
  std::vector<char> stack(64 << 10);
  ucontext_t caller{};
  ucontext_t coroutine{};
  getcontext(&coroutine);
  coroutine.uc_stack = {stack.data(), 0, stack.size()};
  coroutine.uc_link = &caller;
  const auto body = [] {
    work();
    overrun();
  };
  makecontext(&coroutine, +body, 0);
  swapcontext(&caller, &coroutine);
}

// Allocates until the address space is full, gives it back, and goes on.
MODE(address_space_runs_out) {
  work();
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  limit(RLIMIT_AS, pages * 4096 + (64 << 20));
  void* chain = nullptr;
  while (void* block = std::malloc(500)) {
    *static_cast<void**>(block) = chain;
    chain = block;
  }
  hipFree(nullptr);
  while (chain) std::free(std::exchange(chain, *static_cast<void**>(chain)));
  work();
  overrun();
}
