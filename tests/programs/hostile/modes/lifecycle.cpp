// Processes and threads that fork, are replaced, or end abruptly.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <thread>

#include "tests/programs/hostile/hostile.h"

using hostile::overrun;
using hostile::work;

namespace {

void require_success(pid_t child) {
  int status = -1;
  REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

struct OverrunsWhenDestroyed {
  ~OverrunsWhenDestroyed() {
    work();
    overrun();
  }
};

}  // namespace

MODE(clean) { work(); }

// The children inherit a live block, and locks that other threads hold.
MODE(fork_among_threads) {
  void* volatile inherited = nullptr;
  hipMalloc(const_cast<void**>(&inherited), 64);
  std::atomic<bool> done{false};
  std::array<std::thread, 4> threads;
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      while (!done) work();
    });
  }
  for (int forks = 0; forks < 30; ++forks) {
    const pid_t child = fork();
    if (child == 0) {
      inherited = nullptr;
      std::thread([] { const std::vector<char> large(100'000); }).join();
      if (forks % 2) execl("/bin/true", "true", nullptr);
      _exit(0);
    }
    require_success(child);
  }
  done = true;
  for (std::thread& thread : threads) thread.join();
  hipFree(inherited);
  overrun();
}

// A child that shares its parent's memory must not end its parent's run.
MODE(vfork_and_spawn) {
  work();
  const pid_t child = vfork();  // NOLINT(bugprone-unsafe-functions)
  if (child == 0) _exit(0);
  require_success(child);
  REQUIRE(std::system("exit 0") == 0);
  overrun();
}

MODE(exec_after_an_error) {
  overrun();
  execl("/proc/self/exe", "hostile", "clean", nullptr);
}

MODE(failed_exec) {
  work();
  execl("/no/such/program", "program", nullptr);
  overrun();
}

MODE(underscore_exit) {
  overrun();
  _exit(0);
}

MODE(quick_exit_after_an_error) {
  overrun();
  std::quick_exit(0);
}

MODE(exit_from_a_thread) {
  void* volatile held_by_main = nullptr;
  hipMalloc(const_cast<void**>(&held_by_main), 64);
  std::thread([] {
    overrun();
    std::exit(0);
  }).join();
}

MODE(main_thread_ends_first) {
  work();
  std::thread([main = pthread_self()] {
    pthread_join(main, nullptr);
    work();
    overrun();
    std::exit(0);
  }).detach();
  pthread_exit(nullptr);
}

MODE(thread_local_destructor) {
  std::thread([] {
    thread_local const OverrunsWhenDestroyed last;
    work();
  }).join();
}

// In the last round of destructors, after a checker's own have run.
MODE(pthread_key_destructor) {
  work();
  static pthread_key_t key;
  pthread_key_create(&key, [](void* value) {
    work();
    auto* round = static_cast<int*>(value);
    if (++*round == PTHREAD_DESTRUCTOR_ITERATIONS) return overrun();
    pthread_setspecific(key, round);
  });
  int round = 0;
  std::thread([&] {
    work();
    pthread_setspecific(key, &round);
  }).join();
}

MODE(cancelled_thread) {
  work();
  std::thread([] {
    pthread_cancel(pthread_self());
    hipFree(nullptr);
    pthread_testcancel();
  }).join();
  overrun();
}

MODE(many_short_threads) {
  for (int started = 0; started < 200; ++started) std::thread(work).join();
  overrun();
}
