#include "intercept/runtime/gpu_faults.h"

#include <unistd.h>

#include <new>

#include "base/errno_and_cancel_guard.h"
#include "base/per_process.h"
#include "intercept/runtime/hsa.h"
#include "intercept/runtime/last_error.h"
#include "intercept/runtime/queries.h"
#include "intercept/runtime/runtime.h"
#include "intercept/thread/running.h"
#include "report/live/run.h"
#include "validators/checks/launches/gpu_fault.h"

namespace hipcheck {
namespace {

// How hsa_amd_event_t begins for a memory fault.
struct HsaEvent {
  static constexpr int kMemoryFault = 0;
  int type;
  uint64_t agent;
  uint64_t address;
  uint32_t reasons;
};

const char* reason_of(uint32_t reasons) {
  constexpr std::pair<uint32_t, const char*> kReasons[] = {
      {1 << 0, "not mapped for this GPU"},
      {1 << 1, "a write to a read-only page"},
      {1 << 2, "not executable"},
      {1 << 3, "only the host may touch it"},
      {1 << 4 | 1 << 6, "an uncorrectable memory error, which is not the program's fault"},
      {1 << 5, "the address is imprecise"}};
  for (const auto& [bits, text] : kReasons) {
    if (reasons & bits) return text;
  }
  return "the driver gave no reason";
}

struct Listener {
  std::atomic_flag is_listening;
  std::atomic<bool> has_gpu{false};
  std::atomic<int> reports_under_way{0};
};

Listener& listener() { return per_process<Listener>(); }

void report_fault(FunctionRef<void()> explain) {
  as_hipcheck([&] {
    ++listener().reports_under_way;
    if (loaded_runtime.has(HipChange::kGpuFaultFailsAllLaterCalls)) stop_checking();
    explain();
    --listener().reports_under_way;
  });
}

void wait_briefly_until(FunctionRef<bool()> is_done) {
  constexpr useconds_t kPollMicroseconds = 1'000;
  const ErrnoAndCancelGuard guard;
  for (int polls_left = 2'000; polls_left > 0 && !is_done(); --polls_left)
    usleep(kPollMicroseconds);
}

// Always returns an error: success would mark the fault handled, and the program would hang.
hsa::Status on_event(const HsaEvent* event, void*) {
  if (event->type != HsaEvent::kMemoryFault) return hsa::kError;
  report_fault([&] { explain_gpu_fault(event->address, reason_of(event->reasons)); });
  return hsa::kError;
}

// An address outside the GPU's address space raises no event. Only the queue's creator is told.
using QueueCallback = void(hsa::Status status, void* queue, void* data);
using CreateQueue = hsa::Status(uint64_t agent, uint32_t size, uint32_t type, QueueCallback*,
                                void* data, uint32_t private_bytes, uint32_t group_bytes,
                                void** queue);
constinit std::atomic<CreateQueue*> next_create_queue{nullptr};
constinit std::atomic<QueueCallback*> runtimes_callback{nullptr};

void on_queue_error(hsa::Status status, void* queue, void* data) {
  constexpr hsa::Status kApertureViolation = 41;
  if (status == kApertureViolation) report_fault([] { explain_aperture_violation(); });
  runtimes_callback.load()(status, queue, data);
}

// HIP has one callback for all its queues. Any other is left as it is.
hsa::Status create_queue(uint64_t agent, uint32_t size, uint32_t type, QueueCallback* callback,
                         void* data, uint32_t private_bytes, uint32_t group_bytes, void** queue) {
  QueueCallback* known = nullptr;
  if (callback &&
      (runtimes_callback.compare_exchange_strong(known, callback) || known == callback)) {
    callback = on_queue_error;
  }
  return next_create_queue.load()(agent, size, type, callback, data, private_bytes, group_bytes,
                                  queue);
}

// Through the runtime's own import, so that other users of HSA are left alone.
void listen_to_queues(const Module& runtime) {
  constexpr const char* kName = "hsa_queue_create";
  const Linkage linkage(runtime);
  linkage.for_each_import(kName, [&](const Linkage::Import& import) {
    void* const own = reinterpret_cast<void*>(create_queue);
    if (std::string_view(import.name) != kName || *import.slot == own) return;
    const bool is_bound = !runtime.contains(reinterpret_cast<uintptr_t>(*import.slot));
    void* next = is_bound ? *import.slot : hsa::symbol(kName);
    if (!next) return;
    next_create_queue = reinterpret_cast<CreateQueue*>(next);
    runtimes_callback = nullptr;
    linkage.rebind(import, own);
  });
}

}  // namespace

void listen_for_gpu_faults() {
  if (listener().is_listening.test_and_set() || !runtime_symbol("hipGetDeviceCount")) return;
  listen_to_queues(*checked_runtime());
  // This initialises the runtime, as the program's call is about to.
  if (loaded_runtime.device_count() == 0) return;
  listener().has_gpu = true;
  hsa::call("hsa_amd_register_system_event_handler", on_event, nullptr);
}

bool runtime_fails_every_call_with(hip::Status status) {
  int device = 0;
  return loaded_runtime.has(HipChange::kGpuFaultFailsAllLaterCalls) && listener().has_gpu &&
         InternalHipCalls()("hipGetDevice", &device) == status;
}

void await_gpu_fault() {
  wait_briefly_until([] { return checking_has_stopped.load(); });
}

void await_gpu_fault_report() {
  if (!checking_has_stopped) return;
  wait_briefly_until([] { return listener().reports_under_way == 0; });
}

}  // namespace hipcheck
