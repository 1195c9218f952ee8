#include "tests/device/signal.h"

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <future>
#include <list>
#include <mutex>
#include <thread>

namespace softhsa {
namespace {

constexpr uint64_t kPollNs = 200'000;
constexpr int kYieldsBeforeSleep = 20;

std::atomic<bool> handlers_used{false};

// A waiter may destroy a signal while the thread that set it is still inside announce(), so
// signals are recycled and never freed.
struct SignalStore {
  std::mutex lock;
  std::vector<Signal*> spare;
};

Signal* new_signal(int64_t value) {
  SignalStore& store = immortal<SignalStore>();
  std::lock_guard hold(store.lock);
  if (store.spare.empty()) store.spare.push_back(new Signal);
  Signal* signal = store.spare.back();
  store.spare.pop_back();
  signal->value = value;
  signal->references = 1;
  signal->start_ns = signal->end_ns = 0;
  signal->polled = false;
  return signal;
}

void release(Signal& signal) {
  if (--signal.references != 0) return;
  SignalStore& store = immortal<SignalStore>();
  std::lock_guard hold(store.lock);
  store.spare.push_back(&signal);
}

// Runs the oldest task that is ready, so a blocked task does not hold up the others.
class Scheduler {
 public:
  explicit Scheduler(Lane lane) : lane_(int(lane)) {
    std::thread([this] { run(); }).detach();
  }

  void add(std::vector<Condition> conditions, std::function<bool()> body) {
    for (const Condition& condition : conditions) {
      ++condition.signal->references;
      ++condition.signal->watchers[lane_];
    }
    {
      std::lock_guard hold(lock_);
      tasks_.push_back({std::move(conditions), std::move(body)});
    }
    wake.notify();
  }

  Notifier wake;

 private:
  struct Task {
    std::vector<Condition> conditions;
    std::function<bool()> body;
    bool ready() const {
      return std::ranges::all_of(conditions, [](auto& c) { return c.accepts(c.signal->value); });
    }
  };

  std::list<Task> take_ready() {
    std::list<Task> taken;
    std::lock_guard hold(lock_);
    auto found = std::ranges::find_if(tasks_, &Task::ready);
    if (found != tasks_.end()) taken.splice(taken.end(), tasks_, found);
    return taken;
  }

  [[noreturn]] void run() {
    pthread_setname_np(pthread_self(),
                       lane_ == int(Lane::kCopies) ? "softhsa-copy" : "softhsa-event");
    for (;;) {
      const uint32_t ticket = wake.ticket();
      std::list<Task> taken = take_ready();
      if (taken.empty()) {
        wake.sleep(ticket);
      } else if (taken.front().body()) {
        std::lock_guard hold(lock_);
        tasks_.splice(tasks_.end(), taken);
      } else {
        for (const Condition& condition : taken.front().conditions) {
          --condition.signal->watchers[lane_];
          release(*condition.signal);
        }
      }
    }
  }

  const int lane_;
  std::mutex lock_;
  std::list<Task> tasks_;
};

Scheduler& scheduler(Lane lane) {
  static Scheduler* lanes[] = {new Scheduler(Lane::kHandlers), new Scheduler(Lane::kCopies)};
  return *lanes[int(lane)];
}

void store(hsa_signal_t handle, int64_t value) {
  Signal& signal = object_of<Signal>(handle);
  if (signal.doorbell) {
    int64_t seen = signal.value;
    while (seen < value && !signal.value.compare_exchange_weak(seen, value)) continue;
  } else {
    signal.value = value;
  }
  signal.announce();
}

void add(hsa_signal_t handle, int64_t amount) {
  Signal& signal = object_of<Signal>(handle);
  signal.value += amount;
  signal.announce();
}

}  // namespace

void Notifier::sleep(uint32_t ticket, uint64_t timeout_ns) {
  for (int i = 0; i < kYieldsBeforeSleep; ++i) {
    if (epoch_ != ticket) return;
    std::this_thread::yield();
  }
  const timespec timeout{time_t(timeout_ns / 1'000'000'000), long(timeout_ns % 1'000'000'000)};
  ++sleepers_;
  syscall(SYS_futex, &epoch_, FUTEX_WAIT_PRIVATE, ticket,
          timeout_ns == kForever ? nullptr : &timeout);
  --sleepers_;
}

void Notifier::notify() {
  ++epoch_;
  if (sleepers_ != 0) syscall(SYS_futex, &epoch_, FUTEX_WAKE_PRIVATE, INT32_MAX);
}

void Signal::announce() {
  changed.notify();
  for (Lane lane : {Lane::kHandlers, Lane::kCopies})
    if (watchers[int(lane)] != 0) scheduler(lane).wake.notify();
}

bool Condition::accepts(int64_t value) const {
  value &= mask;
  switch (test) {
    case HSA_SIGNAL_CONDITION_EQ:
      return value == operand;
    case HSA_SIGNAL_CONDITION_NE:
      return value != operand;
    case HSA_SIGNAL_CONDITION_LT:
      return value < operand;
    case HSA_SIGNAL_CONDITION_GTE:
      return value >= operand;
  }
  die("unknown signal condition");
}

int64_t Condition::wait(uint64_t timeout_ns) const {
  const uint64_t start = now_ns();
  for (;;) {
    const uint32_t ticket = signal->changed.ticket();
    const int64_t value = signal->value;
    if (accepts(value)) return value;
    const uint64_t elapsed = now_ns() - start;
    if (elapsed >= timeout_ns) return value;
    const uint64_t left = timeout_ns == kForever ? kForever : timeout_ns - elapsed;
    signal->changed.sleep(ticket, signal->polled ? std::min(left, kPollNs) : left);
  }
}

std::vector<Condition> until_zero(std::span<const hsa_signal_t> signals) {
  std::vector<Condition> conditions;
  for (hsa_signal_t signal : signals)
    if (signal.handle)
      conditions.push_back({&object_of<Signal>(signal), HSA_SIGNAL_CONDITION_EQ, 0});
  return conditions;
}

void schedule(Lane lane, std::vector<Condition> conditions, std::function<bool()> task) {
  scheduler(lane).add(std::move(conditions), std::move(task));
}

void drain_handlers() {
  if (!handlers_used) return;
  auto done = std::make_shared<std::promise<void>>();
  schedule(Lane::kHandlers, {}, [done] {
    done->set_value();
    return false;
  });
  done->get_future().wait_for(std::chrono::seconds(1));
}

void complete(hsa_signal_t handle, uint64_t start_ns) {
  if (!handle.handle) return;
  object_of<Signal>(handle).start_ns = start_ns;
  object_of<Signal>(handle).end_ns = now_ns();
  add(handle, -1);
}

}  // namespace softhsa

using namespace softhsa;
extern "C" {

hsa_status_t hsa_signal_create(hsa_signal_value_t value, uint32_t, const hsa_agent_t*,
                               hsa_signal_t* out) {
  *out = handle_of<hsa_signal_t>(new_signal(value));
  return kOk;
}

hsa_status_t hsa_amd_signal_create(hsa_signal_value_t value, uint32_t, const hsa_agent_t*, uint64_t,
                                   hsa_signal_t* out) {
  return hsa_signal_create(value, 0, nullptr, out);
}

hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  if (!signal.handle) return kInvalid;
  release(object_of<Signal>(signal));
  return kOk;
}

hsa_signal_value_t hsa_signal_load_relaxed(hsa_signal_t s) { return object_of<Signal>(s).value; }
void hsa_signal_store_relaxed(hsa_signal_t s, hsa_signal_value_t value) { store(s, value); }
void hsa_signal_store_screlease(hsa_signal_t s, hsa_signal_value_t value) { store(s, value); }
void hsa_signal_add_relaxed(hsa_signal_t s, hsa_signal_value_t amount) { add(s, amount); }
void hsa_signal_subtract_relaxed(hsa_signal_t s, hsa_signal_value_t amount) { add(s, -amount); }
void hsa_signal_silent_store_relaxed(hsa_signal_t s, hsa_signal_value_t value) {
  object_of<Signal>(s).value = value;
}

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal, hsa_signal_condition_t test,
                                             hsa_signal_value_t operand, uint64_t timeout,
                                             hsa_wait_state_t) {
  return Condition{&object_of<Signal>(signal), test, operand}.wait(timeout);
}

hsa_status_t hsa_amd_signal_value_pointer(hsa_signal_t handle, volatile hsa_signal_value_t** out) {
  Signal& signal = object_of<Signal>(handle);
  signal.polled = true;
  *out = reinterpret_cast<volatile hsa_signal_value_t*>(&signal.value);
  return kOk;
}

hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t handle, hsa_signal_condition_t test,
                                          hsa_signal_value_t operand,
                                          hsa_amd_signal_handler handler, void* data) {
  Signal* signal = &object_of<Signal>(handle);
  handlers_used = true;
  schedule(Lane::kHandlers, {{signal, test, operand}},
           [=] { return handler(signal->value, data); });
  return kOk;
}

// Every completion is stamped, so there is no profiling to switch on.
hsa_status_t hsa_amd_profiling_set_profiler_enabled(hsa_queue_t*, int) { return kOk; }
hsa_status_t hsa_amd_profiling_async_copy_enable(bool) { return kOk; }

hsa_status_t hsa_amd_profiling_get_dispatch_time(hsa_agent_t, hsa_signal_t signal,
                                                 hsa_amd_profiling_dispatch_time_t* out) {
  *out = {object_of<Signal>(signal).start_ns, object_of<Signal>(signal).end_ns};
  return kOk;
}

hsa_status_t hsa_amd_profiling_get_async_copy_time(hsa_signal_t signal,
                                                   hsa_amd_profiling_async_copy_time_t* out) {
  *out = {object_of<Signal>(signal).start_ns, object_of<Signal>(signal).end_ns};
  return kOk;
}

}  // extern "C"
