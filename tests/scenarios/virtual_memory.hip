// Reservations, physical allocations and mappings. HIP 5.2 has only stubs for these.
#include <unistd.h>

#include "tests/harness/scenario.h"

// It has no twin, so it does nothing on the CPU device.
__global__ void inspect(const char* data) {}

namespace {

constexpr size_t kChunk = 2 << 20;
constexpr hipMemLocation kGpu{hipMemLocationTypeDevice, 0};
constexpr auto kFile = hipMemHandleTypePosixFileDescriptor;
using Physical = hipMemGenericAllocationHandle_t;

hipMemAllocationProp properties() {
  hipMemAllocationProp wanted{};
  wanted.type = hipMemAllocationTypePinned;
  wanted.requestedHandleType = kFile;
  wanted.location = kGpu;
  return wanted;
}

Physical create() {
  const hipMemAllocationProp wanted = properties();
  Physical physical{};
  OK(hipMemCreate(&physical, kChunk, &wanted, 0));
  return physical;
}

hipError_t allow(void* start, size_t size,
                 hipMemAccessFlags rights = hipMemAccessFlagsProtReadWrite, int device = 0) {
  const hipMemAccessDesc access{{hipMemLocationTypeDevice, device}, rights};
  return hipMemSetAccess(start, size, &access, 1);
}

// Room for three chunks, of which the first are mapped, to memory whose handles are released.
struct Arena {
  explicit Arena(size_t chunks) : chunks(chunks) {
    OK(hipMemAddressReserve(reinterpret_cast<void**>(&base), 3 * kChunk, 0, nullptr, 0));
    for (size_t i = 0; i < chunks; ++i) {
      const Physical physical = create();
      OK(hipMemMap(base + i * kChunk, kChunk, 0, physical, 0));
      OK(hipMemRelease(physical));
    }
  }
  Arena(const Arena&) = delete;
  Arena& operator=(const Arena&) = delete;
  ~Arena() {
    OK(hipDeviceSynchronize());
    while (chunks > 0) OK(unmap_last());
    OK(hipMemAddressFree(base, 3 * kChunk));
  }
  hipError_t unmap_last() { return hipMemUnmap(base + --chunks * kChunk, kChunk); }

  char* base = nullptr;
  size_t chunks;
};

// The device would fault.
#define REFUSING min_hip(6), options("on_error=refuse")

}  // namespace

BUG(copy_into_a_hole, "unmapped-access", REFUSING) {
  const Arena arena(buggy ? 1 : 2);
  const HostBuffer<char> host(512);
  OK(allow(arena.base, arena.chunks * kChunk));
  OK(FLAGGED(hipMemcpy(arena.base + kChunk - 256, host, 512, hipMemcpyHostToDevice)));
}

BUG(access_never_given, "access-not-granted", REFUSING) {
  const Arena arena(2);
  OK(allow(arena.base, buggy ? kChunk : 2 * kChunk));
  OK(FLAGGED(hipMemset(arena.base + kChunk, 0, 256)));
}

BUG(kernel_on_a_device_without_access, "access-not-granted", min_hip(6), devices(2), cpu_device(),
    severity("warning"), says("GPU 1")) {
  const Arena arena(1);
  OK(allow(arena.base, kChunk));
  if (!buggy) OK(allow(arena.base, kChunk, hipMemAccessFlagsProtRead, 1));
  OK(hipSetDevice(1));
  FLAGGED(inspect<<<1, 1>>>(arena.base));
}

BUG(access_taken_away, "access-not-granted", REFUSING, devices(2)) {
  const Arena arena(1);
  OK(allow(arena.base, kChunk));
  OK(allow(arena.base, kChunk, hipMemAccessFlagsProtNone, buggy ? 0 : 1));
  OK(FLAGGED(hipMemset(arena.base, 0, 256)));
}

BUG(write_without_the_right, "write-to-read-only", REFUSING) {
  const Arena arena(1);
  const HostBuffer<char> host(256);
  OK(allow(arena.base, kChunk, hipMemAccessFlagsProtRead));
  OK(hipMemcpy(host, arena.base, 256, hipMemcpyDeviceToHost));
  if (!buggy) OK(allow(arena.base, kChunk));
  OK(FLAGGED(hipMemcpy(arena.base, host, 256, hipMemcpyHostToDevice)));
}

BUG(use_after_unmap, "access-after-free", REFUSING) {
  Arena arena(2);
  OK(allow(arena.base, 2 * kChunk));
  if (buggy) RELATED("freed", arena.unmap_last());
  OK(FLAGGED(hipMemset(arena.base + kChunk, 0, 256)));
}

BUG(access_to_a_hole, "unmapped-access", REFUSING) {
  const Arena arena(1);
  OK(FLAGGED(allow(arena.base, buggy ? 2 * kChunk : kChunk)));
}

BUG(map_past_the_reservation, "range-past-end", REFUSING) {
  const Arena arena(0);
  const Physical physical = create();
  char* const at = arena.base + 2 * kChunk + (buggy ? 4096 : 0);
  if (FLAGGED(hipMemMap(at, kChunk, 0, physical, 0)) == hipSuccess) OK(hipMemUnmap(at, kChunk));
  if (buggy) FLAGGED(hipMemMap(arena.base, 2 * kChunk, 0, physical, 0));
  if (buggy) FLAGGED(hipMemMap(arena.base, SIZE_MAX, 0, physical, 0));
  OK(hipMemRelease(physical));
}

BUG(map_twice, "invalid-value", says("already mapped"), REFUSING) {
  Arena arena(1);
  const Physical physical = create();
  arena.chunks +=
      FLAGGED(hipMemMap(arena.base + (buggy ? 0 : kChunk), kChunk, 0, physical, 0)) == 0;
  OK(hipMemRelease(physical));
}

BUG(unmap_a_part, "release-range-mismatch", REFUSING) {
  const Arena arena(1);
  const DeviceBuffer<char> ordinary(256);
  if (!buggy) return;
  FLAGGED(hipMemUnmap(arena.base, kChunk / 2));
  FLAGGED(hipMemUnmap(arena.base + 4096, kChunk - 4096));
  FLAGGED(hipMemUnmap(arena.base + kChunk, kChunk));
  FLAGGED(hipMemUnmap(arena.base, SIZE_MAX));
  FLAGGED(hipMemUnmap(ordinary, 256));
  FLAGGED(hipMemAddressFree(arena.base + kChunk, kChunk));
}

BUG(released_twice, "freed-twice", REFUSING) {
  Arena arena(1);
  const Physical physical = create();
  OK(arena.unmap_last());
  OK(hipMemRelease(physical));
  if (!buggy) return;
  FLAGGED(hipMemUnmap(arena.base, kChunk));
  FLAGGED(hipMemRelease(physical));
}

BUG(reservation_of_another_size, "release-range-mismatch", min_hip(6), severity("warning")) {
  void* base;
  OK(hipMemAddressReserve(&base, 2 * kChunk, 0, nullptr, 0));
  OK(FLAGGED(hipMemAddressFree(base, buggy ? kChunk : 2 * kChunk)));
}

BUG(odd_size, "misaligned", min_hip(6)) {
  const hipMemAllocationProp wanted = properties();
  size_t granularity;
  void* base;
  OK(hipMemGetAllocationGranularity(&granularity, &wanted, hipMemAllocationGranularityMinimum));
  const size_t size = buggy ? 1000 : granularity;
  if (FLAGGED(hipMemAddressReserve(&base, size, 0, nullptr, 0)) == hipSuccess) {
    OK(hipMemAddressFree(base, size));
  }
}

BUG(physical_lost, "memory-leak", says("physical allocation"), min_hip(6)) {
  static Physical physical;
  static void* base;
  const hipMemAllocationProp wanted = properties();
  OK(FLAGGED(hipMemCreate(&physical, kChunk, &wanted, 0)));
  OK(hipMemAddressReserve(&base, kChunk, 0, nullptr, 0));
  if (!buggy) OK(hipMemMap(base, kChunk, 0, physical, 0));  // from which it can be had again
  physical = {};
}

BUG(unmap_as_the_only_wait, "incidental-wait", min_hip(6)) {
  Arena arena(1);
  const DeviceBuffer<char> memory(256);
  const Stream first(hipStreamDefault), second;
  OK(hipMemsetAsync(memory, 1, 256, first));
  OK(arena.unmap_last());
  if (!buggy) OK(hipStreamSynchronize(first));
  OK(FLAGGED(hipMemsetAsync(memory, 2, 256, second)));
}

CORRECT(retain_export_and_import, min_hip(6)) {
  Arena arena(1);
  Physical retained, imported;
  hipMemAllocationProp found;
  unsigned long long rights;
  int file;
  OK(hipMemRetainAllocationHandle(&retained, arena.base));
  OK(hipMemGetAllocationPropertiesFromHandle(&found, retained));
  OK(hipMemExportToShareableHandle(&file, retained, kFile, 0));
  // HIP 7 takes the descriptor itself, as CUDA does.
  void* shared = HIP_VERSION_MAJOR >= 7 ? reinterpret_cast<void*>(intptr_t{file}) : &file;
  OK(hipMemImportFromShareableHandle(&imported, shared, kFile));
  OK(hipMemMap(arena.base + arena.chunks++ * kChunk, kChunk, 0, imported, 0));
  OK(hipMemRelease(imported));
  OK(allow(arena.base, 2 * kChunk));
  OK(hipMemGetAccess(&rights, &kGpu, arena.base));
  OK(hipMemset(arena.base + kChunk, 0, 256));
  close(file);
}

BUG(null_arguments, "null-argument", options("on_error=refuse")) {
  const hipMemAllocationProp wanted = properties();
  const DeviceBuffer<char> memory(256);
  Physical physical;
  if (!buggy) return;
  FLAGGED(hipMemAddressReserve(nullptr, kChunk, 0, nullptr, 0));
  FLAGGED(hipMemCreate(&physical, kChunk, nullptr, 0));
  FLAGGED(hipMemCreate(nullptr, kChunk, &wanted, 0));
  FLAGGED(hipMemGetAllocationGranularity(nullptr, &wanted, {}));
  FLAGGED(hipMemGetAllocationPropertiesFromHandle(nullptr, {}));
  FLAGGED(hipMemRetainAllocationHandle(nullptr, memory));
  FLAGGED(hipMemSetAccess(memory, 256, nullptr, 1));
  FLAGGED(hipMemGetAccess(nullptr, nullptr, memory));
  FLAGGED(hipMemExportToShareableHandle(nullptr, {}, kFile, 0));
  FLAGGED(hipMemImportFromShareableHandle(nullptr, &physical, kFile));
  FLAGGED(hipMemMapArrayAsync(nullptr, 1, nullptr));
}

BUG(garbage_handles, "unknown-handle", options("on_error=refuse"), also("wild-pointer"),
    also("release-range-mismatch")) {
  const DeviceBuffer<char> memory(256);
  const auto garbage = reinterpret_cast<Physical>(0xbad);
  if (!buggy) return;
  FLAGGED(hipMemRelease(garbage));
  FLAGGED(hipMemMap(memory, 256, 0, garbage, 0));
  hipMemUnmap(memory, 256);
  hipMemAddressFree(memory, 256);
}
