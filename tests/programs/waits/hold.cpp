// Holds a stream back with a kernel of the CPU device, and tells without a clock whether a call
// waits for it: the call does if every other thread of the process goes to sleep before it returns.
#include <dirent.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <cstring>
#include <optional>

#include "tests/programs/waits/waits.h"

namespace waits {
namespace {

enum class State { kIdle, kLaunched, kCalling, kReturned, kGaveWay };
std::atomic<State> state{State::kIdle};
std::atomic<pid_t> holder{0};

// Of the calling thread, during this call.
unsigned yields = 0;
std::optional<long> last_look;

// How often the thread has left a CPU, if it is asleep.
std::optional<long> switches_of_sleeper(int tasks, const std::string& thread) {
  char text[4096] = {};
  const int file = openat(tasks, (thread + "/status").c_str(), O_RDONLY);
  const bool was_read = read(file, text, sizeof text - 1) > 0;
  close(file);
  if (!was_read || !std::strstr(text, "State:\tS")) return {};
  const auto count = [&](const char* label) {
    return std::atol(std::strstr(text, label) + std::strlen(label));
  };
  return count("\nvoluntary_ctxt_switches:") + count("\nnonvoluntary_ctxt_switches:");
}

// The sum for all threads but this one and the holder, if all are asleep.
std::optional<long> switches_of_others() {
  DIR* tasks = opendir("/proc/self/task");
  std::optional<long> sum = 0;
  for (const dirent* entry = nullptr; sum && (entry = readdir(tasks));) {
    const pid_t thread = std::atoi(entry->d_name);
    if (thread == 0 || thread == gettid() || thread == holder) continue;
    const auto switches = switches_of_sleeper(dirfd(tasks), entry->d_name);
    sum = switches ? std::optional(*sum + *switches) : std::nullopt;
  }
  closedir(tasks);
  return sum;
}

// Two equal looks prove a moment between them at which all slept, so that none could wake another.
bool others_are_stuck() {
  const auto first = switches_of_others();
  return first && first == switches_of_others();
}

void pause_briefly() { usleep(20); }

void give_way() {
  State calling = State::kCalling;
  state.compare_exchange_strong(calling, State::kGaveWay);
}

// A caller that spins never sleeps. It is stuck if it spins on though no other thread has moved.
void note_yield() {
  constexpr unsigned kYieldsPerLook = 64;
  if (state != State::kCalling || gettid() != getpid() || ++yields % kYieldsPerLook != 0) return;
  const auto look = switches_of_others();
  if (look && look == last_look) give_way();
  last_look = look;
}

}  // namespace

void keep_holding() {
  holder = gettid();
  for (; state < State::kReturned; pause_briefly())
    if (state == State::kCalling && others_are_stuck()) give_way();
  holder = 0;
}

void hold(hipStream_t stream) {
  state = State::kLaunched;
  launch_holding_kernel(stream);
  need(hipGetLastError());
  yields = 0;
  last_look.reset();
  state = State::kCalling;
}

bool release() { return state.exchange(State::kReturned) == State::kGaveWay; }

hipError_t until_ready(const std::function<hipError_t()>& query) {
  hipError_t status = query();
  if (status != hipErrorNotReady) return status;
  // The query may have enqueued a marker of its own, so let all finish that can.
  if (State calling = State::kCalling; state.compare_exchange_strong(calling, State::kLaunched)) {
    while (!others_are_stuck()) pause_briefly();
    status = query();
    if (status == hipErrorNotReady) state = State::kGaveWay;
  }
  for (; status == hipErrorNotReady; status = query()) pause_briefly();
  return status;
}

}  // namespace waits

extern "C" int sched_yield() noexcept {
  waits::note_yield();
  return static_cast<int>(syscall(SYS_sched_yield));
}
