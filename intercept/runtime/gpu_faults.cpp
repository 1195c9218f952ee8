#include "intercept/runtime/gpu_faults.h"

#include <new>

#include "base/per_process.h"
#include "intercept/runtime/hsa.h"
#include "intercept/runtime/queries.h"
#include "intercept/runtime/runtime.h"
#include "intercept/thread/running.h"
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

// Always returns an error: success would mark the fault handled, and the program would hang.
hsa::Status on_event(const HsaEvent* event, void*) {
  if (event->type != HsaEvent::kMemoryFault) return hsa::kError;
  as_hipcheck([&] { explain_gpu_fault(event->address, reason_of(event->reasons)); });
  return hsa::kError;
}

struct Listener {
  std::atomic_flag is_listening;
};

}  // namespace

void listen_for_gpu_faults() {
  if (per_process<Listener>().is_listening.test_and_set()) return;
  // This initialises the runtime, as the program's call is about to.
  if (!runtime_symbol("hipGetDeviceCount") || loaded_runtime.device_count() == 0) return;
  hsa::call("hsa_amd_register_system_event_handler", on_event, nullptr);
}

}  // namespace hipcheck
