// Scenarios that the driver must reject, each for one reason, and crashes that it must accept.
#include <sys/mman.h>

#include <csignal>

#include "tests/harness/scenario.h"

namespace {

void free_twice() {
  void* block = DeviceBuffer<>(64).release();
  hipFree(block);
  FLAGGED(hipFree(block));
}

template <class T>
T* unreadable() {
  return static_cast<T*>(mmap(nullptr, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}

void overrun() { hipMemset(DeviceBuffer<>(64), 0, 65); }

}  // namespace

BUG(another_rule, "freed-twice") {
  free_twice();
  overrun();
}

BUG(another_rule_named, "freed-twice", also("fill-past-end")) {
  free_twice();
  overrun();
}

BUG(named_rule_missing, "freed-twice", also("fill-past-end")) { free_twice(); }

BUG(line_not_flagged, "fill-past-end") {
  FLAGGED(hipMemset(DeviceBuffer<>(64), 0, 65));
  overrun();
}

BUG(related_line_flagged, "freed-twice") {
  void* block = DeviceBuffer<>(64).release();
  FLAGGED(hipFree(block));
  FLAGGED(hipFree(block));
}

BUG(wrong_role, "freed-twice") {
  void* block = DeviceBuffer<>(64).release();
  RELATED("allocated", hipFree(block));
  FLAGGED(hipFree(block));
}

BUG(fault_in_hipcheck, "freed-twice", may_crash()) {
  free_twice();
  hipMemcpy3D(unreadable<hipMemcpy3DParms>());
}

BUG(fault_in_libc_for_hipcheck, "freed-twice", may_crash()) {
  free_twice();
  hipConfigureCall(dim3(1), dim3(1), 0, nullptr);
  hipSetupArgument(unreadable<char>(), 100, 0);
}

BUG(abort_in_hipcheck, "freed-twice", may_crash(), options("on_error=abort")) { free_twice(); }

BUG(killed_without_a_trace, "freed-twice", may_crash()) {
  free_twice();
  std::raise(SIGKILL);
}

BUG(wild_call_in_the_program, "freed-twice", may_crash()) {
  free_twice();
  reinterpret_cast<void (*)()>(unreadable<char>())();
}

BUG(fault_in_the_runtime, "freed-twice", may_crash()) {
  free_twice();
  hipMalloc(unreadable<void*>(), 64);
}

BUG(abort_in_the_program, "freed-twice", may_crash()) {
  free_twice();
  std::abort();
}
