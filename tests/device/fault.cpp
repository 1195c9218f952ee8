#include "tests/device/fault.h"

#include <setjmp.h>
#include <signal.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <mutex>

#include "tests/device/memory.h"
#include "tests/device/signal.h"

namespace softhsa {
namespace {

struct Listeners {
  std::mutex lock;
  std::vector<std::pair<hsa_amd_system_event_callback_t, void*>> list;
};

// Initial-exec, because lazy TLS allocation is not safe inside a signal handler.
[[gnu::tls_model("initial-exec")]] thread_local sigjmp_buf* escape;
[[gnu::tls_model("initial-exec")]] thread_local void* fault_address;
[[gnu::tls_model("initial-exec")]] thread_local int fault_status;
struct sigaction earlier_segv_action, earlier_ill_action;

// The CPU too names no address if it is not canonical, which is what lies outside a GPU's
// apertures.
int status_of(const siginfo_t& info) {
  if (info.si_signo == SIGILL) return HSA_STATUS_ERROR_EXCEPTION;
  return info.si_code == SI_KERNEL ? HSA_STATUS_ERROR_MEMORY_APERTURE_VIOLATION
                                   : HSA_STATUS_ERROR_MEMORY_FAULT;
}

void on_signal(int number, siginfo_t* info, void* context) {
  if (escape) {
    fault_address = info->si_addr;
    fault_status = status_of(*info);
    siglongjmp(*escape, 1);
  }
  const struct sigaction& earlier_action =
      number == SIGILL ? earlier_ill_action : earlier_segv_action;
  if (earlier_action.sa_flags & SA_SIGINFO)
    return earlier_action.sa_sigaction(number, info, context);
  if (earlier_action.sa_handler != SIG_DFL && earlier_action.sa_handler != SIG_IGN)
    return earlier_action.sa_handler(number);
  signal(number, SIG_DFL);
  raise(number);
}

// Same order as ROCr: all listeners, oldest first; then, unless one of them returned success,
// a message and abort(). The message starts like ROCr's, because tools and people search for it.
void deliver(const Agent& agent, void* address) {
  const bool read_only = is_read_only(address);
  hsa_amd_event_t event{};
  event.event_type = HSA_AMD_GPU_MEMORY_FAULT_EVENT;
  event.memory_fault.agent = handle_of<hsa_agent_t>(&agent);
  event.memory_fault.virtual_address = uintptr_t(address) / kPage * kPage;  // a GPU names the page
  event.memory_fault.fault_reason_mask =
      read_only ? HSA_AMD_MEMORY_FAULT_READ_ONLY : HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT;

  std::unique_lock hold(immortal<Listeners>().lock);
  const auto listeners = immortal<Listeners>().list;
  hold.unlock();
  bool handled = false;
  for (auto [listener, data] : listeners) handled |= listener(&event, data) == kOk;
  if (handled) return;

  std::fprintf(stderr,
               "Memory access fault by GPU node-%u (Agent handle: %p) on address %p. "
               "Reason: %s (softhsa).\n",
               agent.node, static_cast<const void*>(&agent),
               reinterpret_cast<void*>(event.memory_fault.virtual_address),
               read_only ? "page is read-only" : "page is not mapped");
  std::abort();
}

}  // namespace

void install_fault_handler() {
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;  // NODEFER: siglongjmp keeps the mask
  sigaction(SIGSEGV, &action, &earlier_segv_action);
  sigaction(SIGILL, &action, &earlier_ill_action);
}

bool run_on_device(const Agent& agent, const std::function<void()>& work,
                   const QueueErrorHandler& on_error) {
  if (settings().delay_us) usleep(settings().delay_us);
  sigjmp_buf buffer;
  if (sigsetjmp(buffer, 0) == 0) {
    escape = &buffer;
    work();
    escape = nullptr;
    return true;
  }
  escape = nullptr;
  if (on_error && fault_status != HSA_STATUS_ERROR_MEMORY_FAULT) {
    schedule(Lane::kHandlers, {}, [on_error, status = hsa_status_t(fault_status)] {
      on_error(status);
      return false;
    });
    return false;
  }
  static std::atomic_flag reported;  // ROCr reports only the first fault of a process
  if (!reported.test_and_set()) {
    schedule(Lane::kHandlers, {}, [&agent, address = fault_address] {
      deliver(agent, address);
      return false;
    });
  }
  return false;
}

}  // namespace softhsa

extern "C" hsa_status_t hsa_amd_register_system_event_handler(
    hsa_amd_system_event_callback_t listener, void* data) {
  auto& listeners = softhsa::immortal<softhsa::Listeners>();
  std::lock_guard hold(listeners.lock);
  listeners.list.emplace_back(listener, data);
  return HSA_STATUS_SUCCESS;
}
