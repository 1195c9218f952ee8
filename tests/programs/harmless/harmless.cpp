// Programs that a careless checker would damage, or whose findings it would lose.
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csetjmp>
#include <csignal>
#include <thread>

#include "tests/programs/hostile/hostile.h"

using hostile::overrun;
using hostile::work;

namespace {

void overrun_beside_a_data_file() {
  close(STDERR_FILENO);
  REQUIRE(memfd_create("data", 0) == STDERR_FILENO);
  overrun();
  REQUIRE(lseek(STDERR_FILENO, 0, SEEK_END) == 0);
}

MODE(data_file_on_descriptor_2) { overrun_beside_a_data_file(); }

// As a test runner that captures output does.
MODE(stderr_kept_elsewhere) {
  REQUIRE(dup(STDERR_FILENO) > 0);
  overrun_beside_a_data_file();
}

MODE(thread_that_must_not_be_interrupted) {
  static std::atomic<bool> ready;
  std::thread([] {
    void* volatile owned = nullptr;
    hipMalloc(const_cast<void**>(&owned), 64);
    epoll_event event{};
    const int poller = epoll_create1(0);
    ready = true;
    epoll_wait(poller, &event, 1, -1);
    std::abort();
  }).detach();
  while (!ready) std::this_thread::yield();
  usleep(20'000);
}

void truncate_log_and_overrun() {
  work();
  REQUIRE(truncate(std::getenv("LOG"), 0) == 0);
  work();
  overrun();
}

MODE(truncates_the_log) { truncate_log_and_overrun(); }

MODE(truncates_the_log_with_signals_blocked) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  truncate_log_and_overrun();
  pthread_sigmask(SIG_BLOCK, nullptr, &all);
  REQUIRE(sigismember(&all, SIGBUS));
}

MODE(truncates_the_log_with_signals_blocked_later) {
  work();
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  truncate_log_and_overrun();
}

// File systems such as ext4 give the new file the inode that stderr had.
MODE(data_file_in_place_of_a_deleted_stderr) {
  work();
  usleep(20'000);
  unlink("err");
  close(STDERR_FILENO);
  REQUIRE(open("data", O_CREAT | O_RDWR, 0600) >= 0);
  overrun();
}

MODE(truncates_the_log_with_a_handler_of_its_own) {
  static sigjmp_buf recovery;
  const auto recover = +[](int) { siglongjmp(recovery, 1); };
  work();
  REQUIRE(std::signal(SIGBUS, recover) == SIG_DFL);
  truncate_log_and_overrun();
  void* empty = mmap(nullptr, 4096, PROT_READ, MAP_SHARED, memfd_create("empty", 0), 0);
  if (sigsetjmp(recovery, 1) == 0) REQUIRE(*static_cast<volatile char*>(empty) == 'x');
  struct sigaction seen{};
  sigaction(SIGBUS, nullptr, &seen);
  REQUIRE(seen.sa_handler == recover);
}

MODE(overwrites_the_log) {
  work();
  const std::vector<char> junk(1 << 16, '\xff');
  REQUIRE(write(open(std::getenv("LOG"), O_WRONLY), junk.data(), junk.size()) > 0);
  work();
  overrun();
}

MODE(dies_of_a_bus_error) {
  work();
  raise(SIGBUS);
}

MODE(malloc_on_a_tiny_fibre) {
  work();
  constexpr size_t kGuard = 4096;
  constexpr size_t kBytes = 2048;
  auto* pages = static_cast<char*>(
      mmap(nullptr, 2 * kGuard, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages, kGuard, PROT_NONE);
  ucontext_t caller{};
  ucontext_t fibre{};
  getcontext(&fibre);
  fibre.uc_stack = {pages + kGuard, 0, kBytes};
  fibre.uc_link = &caller;
  makecontext(&fibre, +[] { std::free(std::malloc(2000)); }, 0);
  swapcontext(&caller, &fibre);
}

MODE(heap_overrun_under_seccomp) {
  void* device = nullptr;
  hipMalloc(&device, 200);
  std::array<sock_filter, 4> filter{
      {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
       BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
       BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)}};
  const sock_fprog program{filter.size(), filter.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  REQUIRE(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0);
  const std::vector<char> host(100);
  hipMemcpy(device, host.data(), 200, hipMemcpyHostToDevice);
  hipFree(device);
}

MODE(ends_at_once) {
  work();
  _exit(0);
}

}  // namespace
