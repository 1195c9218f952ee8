#include "tests/harness/scenario_crash.h"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#include "tests/harness/scenario_core.h"

namespace hipcheck::scenario {
namespace {

// On the stack, since the heap may be what broke.
struct Trail {
  bool is_past_handlers = false;
  const char* last = nullptr;
  char text[400] = "";
};

const char* module_at(uintptr_t address) {
  Dl_info info;
  link_map* map = nullptr;
  if (!dladdr1(reinterpret_cast<void*>(address), &info, reinterpret_cast<void**>(&map),
               RTLD_DL_LINKMAP)) {
    return "unknown";
  }
  if (*map->l_name == '\0') return "program";
  const char* slash = std::strrchr(map->l_name, '/');
  return slash ? slash + 1 : map->l_name;
}

_Unwind_Reason_Code add_frame(_Unwind_Context* context, void* data) {
  Trail& trail = *static_cast<Trail*>(data);
  int was_interrupted = 0;
  const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
  if (was_interrupted) trail.is_past_handlers = true;
  if (!trail.is_past_handlers || address == 0) return _URC_NO_REASON;
  const char* module = module_at(was_interrupted ? address : address - 1);
  if (module != trail.last) {
    const size_t used = std::strlen(trail.text);
    std::snprintf(trail.text + used, sizeof trail.text - used, "%s ", module);
  }
  trail.last = module;
  // The program's frames settle the matter, and its bug may have overwritten the rest.
  return std::strcmp(module, "program") == 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
}

// A call through a stale pointer lands outside all code, where the unwinder cannot start.
void step_back_to_caller(mcontext_t& machine) {
  greg_t &instruction = machine.gregs[REG_RIP], &stack = machine.gregs[REG_RSP];
  if (std::strcmp(module_at(instruction), "unknown") != 0) return;
  instruction = *reinterpret_cast<const greg_t*>(stack) - 1;
  stack += sizeof(greg_t);
}

void on_fatal_signal(int number, siginfo_t*, void* context) {
  step_back_to_caller(static_cast<ucontext_t*>(context)->uc_mcontext);
  Trail trail;
  _Unwind_Backtrace(add_frame, &trail);
  tell("crashed", "", number, trail.text);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

}  // namespace

void tell_of_crashes() {
  struct sigaction action{};
  action.sa_sigaction = on_fatal_signal;
  action.sa_flags = SA_SIGINFO;
  for (const int number : {SIGSEGV, SIGBUS, SIGABRT, SIGFPE, SIGILL, SIGTRAP})
    sigaction(number, &action, nullptr);
}

}  // namespace hipcheck::scenario
