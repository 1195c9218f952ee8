// Memory pools.
#include "tests/harness/scenario.h"

namespace {

constexpr hipMemLocation kGpu{hipMemLocationTypeDevice, 0};
constexpr auto kFile = hipMemHandleTypePosixFileDescriptor;

hipMemPoolProps properties_for(int device, hipMemAllocationHandleType sharing = {}) {
  return {hipMemAllocationTypePinned, sharing, {hipMemLocationTypeDevice, device}};
}

hipMemPool_t make_pool(hipMemAllocationHandleType sharing = {}) {
  const hipMemPoolProps properties = properties_for(0, sharing);
  hipMemPool_t pool = nullptr;
  OK(hipMemPoolCreate(&pool, &properties));
  return pool;
}

}  // namespace

// The runtime would read the freed pool, so the calls are refused.
BUG(used_after_destruction, "stale-handle", options("on_error=refuse")) {
  const hipMemPool_t pool = RELATED("created", make_pool());
  if (buggy) RELATED("freed", hipMemPoolDestroy(pool));
  uint64_t threshold = 0;
  hipMemAccessDesc access{kGpu, hipMemAccessFlagsProtReadWrite};
  OK(FLAGGED(hipMemPoolSetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold)));
  OK(FLAGGED(hipMemPoolGetAttribute(pool, hipMemPoolAttrReleaseThreshold, &threshold)));
  OK(FLAGGED(hipMemPoolSetAccess(pool, &access, 1)));
  OK(FLAGGED(hipMemPoolGetAccess(&access.flags, pool, &access.location)));
  OK(FLAGGED(hipMemPoolTrimTo(pool, 0)));
  OK(FLAGGED(hipDeviceSetMemPool(0, pool)));
  if (!buggy) OK(hipMemPoolDestroy(pool));
}

BUG(destroyed_twice, "freed-twice", may_crash()) {
  const hipMemPool_t pool = make_pool();
  if (buggy) RELATED("freed", hipMemPoolDestroy(pool));
  OK(FLAGGED(hipMemPoolDestroy(pool)));
}

BUG(default_destroyed, "free-not-owned", min_hip(6)) {
  hipMemPool_t pool;
  OK(hipDeviceGetDefaultMemPool(&pool, 0));
  OK(FLAGGED(hipMemPoolDestroy(buggy ? pool : make_pool())));
  OK(hipMemPoolTrimTo(pool, 0));
}

BUG(never_destroyed, "handle-leak", says("memory pool")) {
  static hipMemPool_t pool;
  const hipMemPoolProps properties = properties_for(0);
  OK(FLAGGED(hipMemPoolCreate(&pool, &properties)));
  if (!buggy) OK(hipMemPoolDestroy(pool));
  pool = nullptr;
}

BUG(on_a_missing_device, "invalid-value", says("location.id 7")) {
  const hipMemPoolProps properties = properties_for(buggy ? 7 : 0);
  hipMemPool_t pool;
  if (FLAGGED(hipMemPoolCreate(&pool, &properties)) == hipSuccess) OK(hipMemPoolDestroy(pool));
}

BUG(null_result, "null-argument", may_crash()) {
  hipMemPool_t pool;
  OK(FLAGGED(hipDeviceGetMemPool(buggy ? nullptr : &pool, 0)));
}

CORRECT(memory_outlives_its_pool, min_hip(6)) {
  const hipMemPool_t pool = make_pool();
  void* memory;
  OK(hipMallocFromPoolAsync(&memory, 256, pool, nullptr));
  OK(hipMemPoolDestroy(pool));
  OK(hipMemsetAsync(memory, 0, 256, nullptr));
  OK(hipFreeAsync(memory, nullptr));
  OK(hipDeviceSynchronize());
}

CORRECT(current_pool_is_held_by_the_runtime) { OK(hipDeviceSetMemPool(0, make_pool())); }

BUG(exported_without_a_handle_type, "invalid-value", min_hip(6)) {
  const hipMemPool_t pool = make_pool(buggy ? hipMemHandleTypeNone : kFile);
  int file = -1;
  OK(FLAGGED(hipMemPoolExportToShareableHandle(&file, pool, kFile, 0)));
  OK(hipMemPoolDestroy(pool));
}

BUG(sharing_without_arguments, "null-argument", options("on_error=refuse")) {
  const hipMemPool_t pool = make_pool();
  const DeviceBuffer<char> memory(256);
  void* imported;
  if (buggy) {
    FLAGGED(hipMemPoolImportFromShareableHandle(nullptr, &imported, kFile, 0));
    FLAGGED(hipMemPoolExportToShareableHandle(nullptr, pool, kFile, 0));
    FLAGGED(hipMemPoolExportPointer(nullptr, memory));
    FLAGGED(hipMemPoolImportPointer(&imported, pool, nullptr));
  }
  OK(hipMemPoolDestroy(pool));
}

// The stream stays, since HIP 5.2 cannot destroy one while a pool holds a freed block.
BUG(fill_past_pool_memory, "fill-past-end", says("stream-ordered"), may_crash()) {
  const hipStream_t stream = Stream().release();
  hipMemPool_t pool = nullptr;
  void* blocks[2] = {};
  OK(hipDeviceGetDefaultMemPool(&pool, 0));
  OK(hipMallocAsync(&blocks[0], 256, stream));
  OK(hipMallocFromPoolAsync(&blocks[1], 256, pool, stream));
  for (void* block : blocks) OK(FLAGGED(hipMemsetAsync(block, 0, buggy ? 257 : 256, stream)));
  for (void* block : blocks) OK(hipFreeAsync(block, stream));
  OK(hipDeviceSynchronize());
}
