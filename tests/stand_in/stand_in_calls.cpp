// Entry points newer than HIP 7.2, and mipmapped, external and graphics memory.
#include "tests/harness/arrays.h"
#include "tests/stand_in/future_api.h"

namespace {

hipMemLocation gpu{hipMemLocationTypeDevice, 0};

hipExternalMemory_t import_page() {
  hipExternalMemoryHandleDesc description{};
  description.type = hipExternalMemoryHandleTypeOpaqueFd;
  description.size = 4096;
  hipExternalMemory_t memory;
  OK(hipImportExternalMemory(&memory, &description));
  return memory;
}

}  // namespace

BUG(copy_with_attributes_past_end, "copy-past-end") {
  const DeviceBuffer<char> to(100), from(200);
  hipMemcpyAttributes attributes{hipMemcpySrcAccessOrderStream};
  OK(FLAGGED(hipMemcpyWithAttributesAsync(to, from, buggy ? 101 : 100, &attributes, {})));
}

// HIP 7.2 has the call, but refuses attributes.
BUG(batch_source_read_during_the_call, "unordered-access") {
  const DeviceBuffer<char> to(100), from(100);
  const Stream first, second;
  void *dsts[] = {to}, *srcs[] = {from};
  size_t sizes[] = {100}, start = 0, failed_index = 0;
  hipMemcpyAttributes attributes{buggy ? hipMemcpySrcAccessOrderStream
                                       : hipMemcpySrcAccessOrderDuringApiCall};
  OK(hipMemcpyBatchAsync(dsts, srcs, sizes, 1, &attributes, &start, 1, &failed_index, first));
  OK(FLAGGED(hipMemsetAsync(from, 0, 100, second)));
}

BUG(box_with_attributes_past_end, "copy-past-end") {
  const DeviceBuffer<char> to(64 * 4), from(64 * 5);
  hipMemcpy3DBatchOp copy{.src = {hipMemcpyOperandTypePointer},
                          .dst = {hipMemcpyOperandTypePointer},
                          .extent = {64, buggy ? 5U : 4U, 1},
                          .srcAccessOrder = hipMemcpySrcAccessOrderStream};
  copy.src.op.ptr = {from};
  copy.dst.op.ptr = {to};
  OK(FLAGGED(hipMemcpy3DWithAttributesAsync(&copy, 0, nullptr)));
}

CORRECT(results_of_a_range_are_optional) {
  const DeviceBuffer<char> memory(64);
  void* base = nullptr;
  OK(hipMemGetAddressRange(&base, nullptr, memory));
}

BUG(ranges_past_end, "range-past-end") {
  void* managed;
  OK(hipMallocManaged(&managed, 4096));
  size_t size = buggy ? 4097 : 4096, start = 0;
  OK(FLAGGED(hipMemDiscardBatchAsync(&managed, &size, 1, 0, nullptr)));
  OK(FLAGGED(hipDrvMemDiscardBatchAsync(&managed, &size, 1, 0, nullptr)));
  OK(FLAGGED(hipMemPrefetchBatchAsync(&managed, &size, 1, &gpu, &start, 1, 0, nullptr)));
  OK(FLAGGED(hipMemDiscardAndPrefetchBatchAsync(&managed, &size, 1, &gpu, &start, 1, 0, {})));
  OK(FLAGGED(hipDrvMemDiscardAndPrefetchBatchAsync(&managed, &size, 1, &gpu, &start, 1, 0, {})));
  OK(hipFree(managed));
}

BUG(destroyed_pool_made_current, "stale-handle") {
  hipMemPool_t pool;
  OK(hipMemGetDefaultMemPool(&pool, &gpu, hipMemAllocationTypePinned));
  OK(hipMemGetMemPool(&pool, &gpu, hipMemAllocationTypePinned));
  if (buggy) RELATED("freed", hipMemPoolDestroy(pool));
  OK(FLAGGED(hipMemSetMemPool(&gpu, hipMemAllocationTypePinned, pool)));
}

BUG(mipmap_level_is_smaller, "array-region-past-end", says("4 x 2 elements")) {
  const HostBuffer<float> host(4 * 3);
  hipMipmappedArray_t mipmap;
  hipArray_t level;
  size_t requirements[2];
  OK(hipMallocMipmappedArray(&mipmap, &kFloat, {16, 8, 0}, 3, 0));
  OK(hipMipmappedArrayGetMemoryRequirements(requirements, mipmap, 0));
  OK(FLAGGED(hipGetMipmappedArrayLevel(&level, mipmap, buggy ? 3 : 1)));
  OK(hipGetMipmappedArrayLevel(&level, mipmap, 2));
  OK(FLAGGED(hipMemcpy2DToArray(level, 0, 0, host, 16, 16, buggy ? 3 : 2, hipMemcpyDefault)));
  OK(hipFreeMipmappedArray(mipmap));
}

BUG(level_outlives_its_mipmap, "stale-handle", severity("warning")) {
  const HostBuffer<float> host(16);
  hipMipmappedArray_t mipmap;
  hipArray_t level;
  OK(hipMallocMipmappedArray(&mipmap, &kFloat, {16, 8, 0}, 3, 0));
  OK(hipGetMipmappedArrayLevel(&level, mipmap, 0));
  if (buggy) RELATED("freed", hipFreeMipmappedArray(mipmap));
  OK(FLAGGED(hipMemcpy2DToArray(level, 0, 0, host, 64, 64, 1, hipMemcpyDefault)));
  if (!buggy) OK(hipFreeMipmappedArray(mipmap));
}

BUG(external_part_past_end, "range-past-end") {
  const hipExternalMemory_t memory = import_page();
  const hipExternalMemoryBufferDesc part{1024, buggy ? 4096U : 3072U};
  const hipExternalMemoryMipmappedArrayDesc image{buggy ? 4096U : 0U, kFloat, {8, 8, 0}, 0, 1};
  void* buffer;
  hipMipmappedArray_t mipmap;
  OK(FLAGGED(hipExternalMemoryGetMappedBuffer(&buffer, memory, &part)));
  OK(FLAGGED(hipExternalMemoryGetMappedMipmappedArray(&mipmap, memory, &image)));
  OK(hipFreeMipmappedArray(mipmap));
  OK(hipDestroyExternalMemory(memory));
}

BUG(external_buffer_overrun, "fill-past-end", says("1,024-byte external buffer")) {
  const hipExternalMemory_t memory = import_page();
  const hipExternalMemoryBufferDesc part{0, 1024};
  void* buffer;
  OK(hipExternalMemoryGetMappedBuffer(&buffer, memory, &part));
  OK(FLAGGED(hipMemset(buffer, 0, buggy ? 1025 : 1024)));
  OK(hipFree(buffer));
  OK(hipDestroyExternalMemory(memory));
}

CORRECT(external_buffers_overlap) {
  const hipExternalMemory_t memory = import_page();
  const hipExternalMemoryBufferDesc whole{0, 4096}, middle{1024, 1024};
  void *outer, *inner;
  OK(hipExternalMemoryGetMappedBuffer(&outer, memory, &whole));
  OK(hipExternalMemoryGetMappedBuffer(&inner, memory, &middle));
  OK(hipMemset(outer, 0, 4096));
  OK(hipMemset(inner, 0, 2048));  // which is also a part of the whole
  OK(hipDestroyExternalMemory(memory));
}

BUG(graphics_buffer_overrun, "fill-past-end") {
  hipGraphicsResource_t resource;
  OK(hipGraphicsGLRegisterBuffer(&resource, 1, 0));
  for (int frame = 0; frame < 2; ++frame) {
    void* buffer;
    size_t size;
    OK(hipGraphicsMapResources(1, &resource));
    OK(hipGraphicsResourceGetMappedPointer(&buffer, &size, resource));
    OK(FLAGGED(hipMemset(buffer, 0, size + buggy)));
    OK(hipGraphicsUnmapResources(1, &resource));
  }
  OK(hipGraphicsUnregisterResource(resource));
}

BUG(graphics_image_unregistered, "stale-handle") {
  hipGraphicsResource_t resource;
  hipArray_t image;
  OK(hipGraphicsGLRegisterImage(&resource, 1, 0, 0));
  if (buggy) RELATED("freed", hipGraphicsUnregisterResource(resource));
  OK(FLAGGED(hipGraphicsMapResources(1, &resource)));
  OK(FLAGGED(hipGraphicsSubResourceGetMappedArray(&image, resource, 0, 0)));
  if (!buggy) OK(hipGraphicsUnregisterResource(resource));
}

BUG(only_a_host_pool_gives_host_memory, "wrong-copy-kind") {
  hipMemPoolProps properties{};
  properties.allocType = hipMemAllocationTypePinned;
  properties.location.type = buggy ? hipMemLocationTypeDevice : hipMemLocationTypeHost;
  hipMemPool_t pool;
  OK(hipMemPoolCreate(&pool, &properties));
  void* memory;
  OK(hipMallocFromPoolAsync(&memory, 64, pool, nullptr));
  OK(FLAGGED(hipMemcpy(memory, DeviceBuffer<char>(64), 64, hipMemcpyDeviceToHost)));
  OK(hipFree(memory));
  OK(hipMemPoolDestroy(pool));
}
