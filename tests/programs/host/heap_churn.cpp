// No HIP: threads allocate, map, fork and free each other's blocks, and check what they get.
#include <malloc.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <random>
#include <thread>
#include <vector>

namespace {

std::array<std::atomic<void*>, 512> shared;
std::atomic<int> faults;

void churn(std::minstd_rand& random, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const size_t size = 1 + random() % (size_t{2} << random() % 17);
    void* first = round % 2 ? std::malloc(size) : memalign(64, size);
    std::memset(first, 7, size);
    void* block = std::realloc(first, size + random() % 100);
    faults += static_cast<char*>(block)[size - 1] != 7 || malloc_usable_size(block) < size;
    errno = EDOM;
    std::free(shared[random() % shared.size()].exchange(block));
    if (round % 64 == 0) munmap(mmap(nullptr, size, 0, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), size);
    faults += errno != EDOM;
  }
}

void churn_and_fork(unsigned seed) {
  std::minstd_rand random(seed);
  for (int forks = 0; forks < 10; ++forks) {
    churn(random, 2000);
    const pid_t child = fork();
    if (child == 0) {
      churn(random, 200);
      _exit(faults);
    }
    int status = -1;
    waitpid(child, &status, 0);
    faults += status != 0;
  }
}

}  // namespace

int main() {
  std::vector<std::thread> threads(6);
  for (unsigned i = 0; i < threads.size(); ++i) threads[i] = std::thread(churn_and_fork, i + 1);
  for (std::thread& thread : threads) thread.join();
  std::printf("%d faults\n", faults.load());
}
