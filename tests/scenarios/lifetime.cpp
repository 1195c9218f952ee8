// Allocating, freeing and resetting linear memory.
#include <sys/mman.h>

#include "tests/harness/scenario.h"

constexpr size_t kSize = 4096;

BUG(every_device_allocator, "freed-twice", both_layouts()) {
  void* blocks[6] = {};
  size_t pitch = 0;
  hipPitchedPtr volume{};
  RELATED("allocated", hipMalloc(&blocks[0], kSize));
  RELATED("allocated", hipExtMallocWithFlags(&blocks[1], kSize, hipDeviceMallocDefault));
  RELATED("allocated", hipMallocManaged(&blocks[2], kSize));
  RELATED("allocated", hipMallocPitch(&blocks[3], &pitch, 100, 10));
  RELATED("allocated", hipMemAllocPitch(&blocks[4], &pitch, 100, 10, 4));
  RELATED("allocated", hipMalloc3D(&volume, make_hipExtent(100, 10, 3)));
  blocks[5] = volume.ptr;
  for (void* block : blocks) RELATED("freed", hipFree(block));
  if (!buggy) return;
  FLAGGED(hipFree(blocks[0]));
  FLAGGED(hipFree(blocks[1]));
  FLAGGED(hipFree(blocks[2]));
  FLAGGED(hipFree(blocks[3]));
  FLAGGED(hipFree(blocks[4]));
  FLAGGED(hipFree(blocks[5]));
}

BUG(every_pinned_allocator, "freed-twice") {
  void* blocks[4] = {};
  RELATED("allocated", hipHostMalloc(&blocks[0], kSize, hipHostMallocDefault));
  RELATED("allocated", hipHostAlloc(&blocks[1], kSize, hipHostMallocDefault));
  RELATED("allocated", hipMallocHost(&blocks[2], kSize));
  RELATED("allocated", hipMemAllocHost(&blocks[3], kSize));
  for (void* block : {blocks[0], blocks[1]}) RELATED("freed", hipHostFree(block));
  for (void* block : {blocks[2], blocks[3]}) RELATED("freed", hipFreeHost(block));
  if (!buggy) return;
  FLAGGED(hipHostFree(blocks[0]));
  FLAGGED(hipFreeHost(blocks[1]));
  FLAGGED(hipHostFree(blocks[2]));
  FLAGGED(hipFreeHost(blocks[3]));
}

// The runtime takes a freed device pointer for host memory, and may crash on it.
BUG(copy_after_free, "access-after-free", both_layouts(), may_crash()) {
  const HostBuffer host(kSize);
  char* device = RELATED("allocated", DeviceBuffer(kSize).release());
  if (buggy) RELATED("freed", hipFree(device));
  FLAGGED(hipMemcpy(host, device + 16, 16, hipMemcpyDeviceToHost));
  if (!buggy) OK(hipFree(device));
}

BUG(fill_after_free, "access-after-free", both_layouts()) {
  char* device = DeviceBuffer(kSize).release();
  if (buggy) RELATED("freed", hipFree(device));
  FLAGGED(hipMemset(device, 0, kSize));
  if (!buggy) OK(hipFree(device));
}

BUG(pinned_after_free, "access-after-free", may_crash()) {
  const DeviceBuffer device(kSize);
  char* pinned = PinnedBuffer(kSize).release();
  if (buggy) RELATED("freed", hipHostFree(pinned));
  FLAGGED(hipMemcpy(device, pinned, kSize, hipMemcpyHostToDevice));
  if (!buggy) OK(hipHostFree(pinned));
}

CORRECT(address_comes_back_with_another_size, both_layouts()) {
  const HostBuffer host(3 * kSize);
  for (const size_t size : {kSize, size_t{100}, 3 * kSize, size_t{1}, kSize}) {
    const DeviceBuffer device(size);
    OK(hipMemcpy(device, host, size, hipMemcpyHostToDevice));
  }
}

CORRECT(freed_range_is_mapped_by_the_program, cpu_device()) {
  const DeviceBuffer device(kSize);
  void* managed = nullptr;
  OK(hipMallocManaged(&managed, kSize));
  OK(hipFree(managed));
  const int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE;
  ENSURE(mmap(managed, kSize, PROT_READ | PROT_WRITE, flags, -1, 0) == managed);
  OK(hipMemcpy(managed, device, kSize, hipMemcpyDeviceToHost));
}

BUG(advanced_pointer, "free-interior", both_layouts(), says("64 bytes")) {
  char* device = RELATED("allocated", DeviceBuffer(kSize).release());
  FLAGGED(hipFree(device + (buggy ? 64 : 0)));
}

BUG(advanced_pinned_pointer, "free-interior", may_crash()) {
  char* pinned = PinnedBuffer(kSize).release();
  FLAGGED(hipHostFree(pinned + (buggy ? 1 : 0)));
}

BUG(not_from_hip, "free-foreign") {
  const HostBuffer heap(kSize);
  DeviceBuffer device(kSize);
  PinnedBuffer pinned(kSize);
  char* variable = device;
  FLAGGED(hipFree(buggy ? static_cast<void*>(&variable) : device.release()));
  FLAGGED(hipHostFree(buggy ? heap.get() : pinned.release()));
}

BUG(wrong_release_function, "free-wrong-kind") {
  char* pinned = RELATED("allocated", PinnedBuffer(kSize).release());
  char* device = RELATED("allocated", DeviceBuffer(kSize).release());
  FLAGGED(hipFree(buggy ? pinned : device));
  FLAGGED(hipHostFree(buggy ? device : pinned));
}

CORRECT(null_and_zero) {
  void* block = &block;
  OK(hipMalloc(&block, 0));
  ENSURE(block == nullptr);
  OK(hipFree(block));
  OK(hipHostMalloc(&block, 0, hipHostMallocDefault));
  OK(hipHostFree(block));
  size_t pitch = 0;
  OK(hipMallocPitch(&block, &pitch, 0, 0));
  OK(hipFree(block));
}

BUG(nowhere_to_put_the_result, "null-argument") {
  void* blocks[3] = {};
  const auto result = [&](int i) { return buggy ? nullptr : &blocks[i]; };
  FLAGGED(hipMalloc(result(0), kSize));
  FLAGGED(hipMallocManaged(result(1), kSize));
  FLAGGED(hipHostMalloc(result(2), kSize, hipHostMallocDefault));
  OK(hipFree(blocks[0]));
  OK(hipFree(blocks[1]));
  OK(hipHostFree(blocks[2]));
}

BUG(impossible_allocation_arguments, "invalid-value") {
  void* blocks[3] = {};
  const unsigned contradiction = hipHostMallocCoherent | hipHostMallocNonCoherent;
  FLAGGED(hipMallocManaged(&blocks[0], buggy ? 0 : kSize));
  FLAGGED(hipExtMallocWithFlags(&blocks[1], kSize, buggy ? 0x40 : hipDeviceMallocDefault));
  FLAGGED(hipHostMalloc(&blocks[2], kSize, buggy ? contradiction : hipHostMallocCoherent));
  OK(hipFree(blocks[0]));
  OK(hipFree(blocks[1]));
  OK(hipHostFree(blocks[2]));
}

// The runtime's own new blocks may take the start of the range, which makes the finding a warning.
BUG(use_across_reset, "access-after-reset") {
  constexpr size_t kLarge = 64 << 20;
  char* device = nullptr;
  RELATED("allocated", hipMalloc(&device, kLarge));
  if (buggy) RELATED("dropped", hipDeviceReset());
  FLAGGED(hipMemset(device + kLarge - kSize, 0, kSize));
  if (!buggy) OK(hipFree(device));
}

BUG(free_across_reset, "free-after-reset") {
  char* device = RELATED("allocated", DeviceBuffer(kSize).release());
  if (buggy) OK(hipDeviceReset());
  FLAGGED(hipFree(device));
}

BUG(reset_instead_of_free, "dropped-by-reset") {
  void* device = nullptr;
  FLAGGED(hipMalloc(&device, kSize));
  if (!buggy) OK(hipFree(device));
  OK(hipDeviceReset());
}

CORRECT(new_memory_after_reset, both_layouts()) {
  DeviceBuffer(kSize).release();
  OK(hipDeviceReset());
  const DeviceBuffer device(2 * kSize);
}

CORRECT(reset_spares_other_devices, devices(2)) {
  const DeviceBuffer device(kSize);
  OK(hipSetDevice(1));
  OK(hipDeviceReset());
  OK(hipSetDevice(0));
  OK(hipMemset(device, 1, kSize));
}

// The runtime releases the whole block for a pointer into it.
BUG(start_after_interior, "freed-twice", also("free-interior"), both_layouts()) {
  char* device = DeviceBuffer(kSize).release();
  if (buggy) RELATED("freed", hipFree(device + 64));
  FLAGGED(hipFree(device));
}

BUG(end_pointer, "free-foreign", both_layouts()) {
  char* device = RELATED("allocated", DeviceBuffer(100).release());
  if (buggy) FLAGGED(hipFree(device + 100));
  OK(hipFree(device));
}

CORRECT(freed_on_another_device, devices(2)) {
  const DeviceBuffer device(kSize);
  const PinnedBuffer pinned(kSize);
  OK(hipSetDevice(1));
}
