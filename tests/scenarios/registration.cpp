// Host memory given to hipHostRegister.
#include "tests/harness/scenario.h"

constexpr size_t kSize = 8192;

// The two further findings are false: hipcheck counts registrations, but the runtimes forget the
// range at the first hipHostUnregister.
BUG(registered_twice, "register-twice", may_crash()) {
  const HostBuffer host(kSize);
  RELATED("registered", hipHostRegister(host, kSize, hipHostRegisterDefault));
  if (!buggy) OK(hipHostUnregister(host));
  FLAGGED(hipHostRegister(host, kSize, hipHostRegisterDefault));
  OK(hipHostUnregister(host));
}

BUG(already_pinned, "register-twice", may_crash()) {
  const HostBuffer pageable(kSize);
  const PinnedBuffer pinned(kSize);
  FLAGGED(hipHostRegister(buggy ? pinned.get() : pageable.get(), kSize, hipHostRegisterDefault));
  if (!buggy) OK(hipHostUnregister(pageable));
}

BUG(register_null, "null-pointer") {
  const HostBuffer host(kSize);
  FLAGGED(hipHostRegister(buggy ? nullptr : host.get(), kSize, hipHostRegisterDefault));
  if (!buggy) OK(hipHostUnregister(host));
}

BUG(unregistered_twice, "freed-twice") {
  const HostBuffer host(kSize);
  OK(hipHostRegister(host, kSize, hipHostRegisterDefault));
  if (buggy) OK(hipHostUnregister(host));
  FLAGGED(hipHostUnregister(host));
}

BUG(never_registered, "free-foreign") {
  const HostBuffer host(kSize);
  if (!buggy) OK(hipHostRegister(host, kSize, hipHostRegisterDefault));
  FLAGGED(hipHostUnregister(host));
}

BUG(unregister_interior, "free-interior", may_crash()) {
  const HostBuffer host(kSize);
  OK(hipHostRegister(host, kSize, hipHostRegisterDefault));
  FLAGGED(hipHostUnregister(host + (buggy ? 64 : 0)));
}

BUG(free_instead_of_unregister, "free-not-owned", may_crash()) {
  const HostBuffer host(kSize);
  OK(hipHostRegister(host, kSize, hipHostRegisterDefault));
  // HIP 5 takes this for hipHostUnregister, and HIP 6 refuses it.
  if (buggy && FLAGGED(hipHostFree(host)) == hipSuccess) return;
  OK(hipHostUnregister(host));
}

BUG(unregister_instead_of_free, "free-not-owned", may_crash()) {
  char* pinned = RELATED("allocated", PinnedBuffer(kSize).release());
  FLAGGED(buggy ? hipHostUnregister(pinned) : hipHostFree(pinned));
}

BUG(past_the_device_alias, "fill-past-end") {
  const HostBuffer host(kSize);
  OK(hipHostRegister(host, kSize, hipHostRegisterMapped));
  void* alias = nullptr;
  OK(hipHostGetDevicePointer(&alias, host, 0));
  FLAGGED(hipMemset(alias, 1, buggy ? kSize + 8 : kSize));
  OK(hipDeviceSynchronize());
  OK(hipHostUnregister(host));
}

CORRECT(pageable_again_after_unregistering) {
  const HostBuffer host(2 * kSize);
  const DeviceBuffer device(2 * kSize);
  OK(hipHostRegister(host, kSize, hipHostRegisterDefault));
  OK(hipMemcpy(device, host, kSize, hipMemcpyHostToDevice));
  OK(hipHostUnregister(host));
  OK(hipMemcpy(host, device, 2 * kSize, hipMemcpyDeviceToHost));
}

CORRECT(two_halves_of_one_block) {
  const HostBuffer host(2 * kSize);
  OK(hipHostRegister(host, kSize, hipHostRegisterDefault));
  OK(hipHostRegister(host + kSize, kSize, hipHostRegisterDefault));
  OK(hipHostUnregister(host + kSize));
  OK(hipHostUnregister(host));
}

BUG(copy_past_the_registered_part, "copy-past-end") {
  const HostBuffer host(2 * kSize);
  const DeviceBuffer device(2 * kSize);
  RELATED("registered", hipHostRegister(host, buggy ? kSize : 2 * kSize, hipHostRegisterDefault));
  const hipError_t status = FLAGGED(hipMemcpy(device, host, 2 * kSize, hipMemcpyHostToDevice));
  ENSURE((status != hipSuccess) == buggy);
  OK(hipHostUnregister(host));
}

// Programs round the range out to whole pages, so only a larger excess counts.
BUG(register_past_the_block, "range-past-end") {
  const HostBuffer host(kSize);
  FLAGGED(hipHostRegister(host, buggy ? 4 * kSize : kSize, hipHostRegisterDefault));
  OK(hipHostUnregister(host));
}

BUG(unregistered_twice_after_an_unrelated_failure, "freed-twice", min_hip(6),
    also("invalid-value")) {
  const HostBuffer host(kSize);
  const HostBuffer other(kSize);
  if (buggy) hipHostRegister(other, 0, hipHostRegisterDefault);
  OK(hipHostRegister(host, kSize, hipHostRegisterDefault));
  if (buggy) OK(hipHostUnregister(host));
  FLAGGED(hipHostUnregister(host));
}
