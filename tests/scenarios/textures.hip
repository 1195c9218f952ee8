// Texture and surface objects, and texture references.
#include "tests/harness/arrays.h"

// These have no twin, so they do nothing on the CPU device.
__global__ void sample(hipTextureObject_t texture) {}
__global__ void store(hipSurfaceObject_t surface) {}

namespace {

const hipTextureDesc kSampling{};
hipTextureObject_t object;  // the result of the call under test

hipResourceDesc line(void* start, size_t bytes, hipChannelFormatDesc format = kFloat) {
  hipResourceDesc resource{hipResourceTypeLinear};
  resource.res.linear = {start, format, bytes};
  return resource;
}

hipResourceDesc rows(void* start, size_t width, size_t height, size_t pitch) {
  hipResourceDesc resource{hipResourceTypePitch2D};
  resource.res.pitch2D = {start, kFloat, width, height, pitch};
  return resource;
}

hipError_t create(const hipResourceDesc& resource) {
  return hipCreateTextureObject(&object, &resource, &kSampling, nullptr);
}

void destroy(hipError_t created) {
  OK(created);
  if (created == hipSuccess) OK(hipDestroyTextureObject(object));
}

}  // namespace

BUG(line_past_end, "range-past-end", says("4 bytes past the end"), may_crash()) {
  const DeviceBuffer<float> memory(256);
  destroy(FLAGGED(create(line(memory, buggy ? 1028 : 1024))));
}

BUG(rows_past_end, "range-past-end", says("pitchInBytes 256"), may_crash()) {
  const DeviceBuffer<char> memory(256 * 3 + 64);
  destroy(FLAGGED(create(rows(memory, 16, buggy ? 5 : 4, 256))));
}

BUG(rows_overflow, "size-overflow", may_crash()) {
  const DeviceBuffer<char> memory(1024);
  destroy(FLAGGED(create(rows(memory, 16, buggy ? SIZE_MAX : 4, 256))));
}

BUG(pitch_in_elements, "pitch-below-width", may_crash()) {
  const DeviceBuffer<float> memory(256 * 4);
  destroy(FLAGGED(create(rows(memory, 256, 4, buggy ? 256 : 1024))));
}

BUG(odd_pitch, "misaligned", says("pitchInBytes")) {
  const DeviceBuffer<char> memory(1024);
  destroy(FLAGGED(create(rows(memory, 16, 4, buggy ? 100 : 256))));
}

BUG(odd_start, "misaligned", says("devPtr")) {
  const DeviceBuffer<char> memory(1024);
  destroy(FLAGGED(create(line(memory + (buggy ? 4 : 256), 256))));
}

BUG(host_memory, "pageable-for-device", may_crash()) {
  const HostBuffer<char> host(1024);
  const DeviceBuffer<char> device(1024);
  destroy(FLAGGED(create(line(buggy ? host.get() : device.get(), 1024))));
}

BUG(three_channels, "channel-count", may_crash()) {
  const DeviceBuffer<char> memory(768);
  HIP_RESOURCE_DESC resource{HIP_RESOURCE_TYPE_LINEAR};
  resource.res.linear = {memory, HIP_AD_FORMAT_FLOAT, buggy ? 3U : 4U, 768};
  const HIP_TEXTURE_DESC sampling{};
  if (FLAGGED(hipTexObjectCreate(&object, &resource, &sampling, nullptr)) == hipSuccess) {
    OK(hipTexObjectDestroy(object));
  }
}

BUG(over_a_freed_array, "stale-handle", may_crash()) {
  Array image({8, 8, 0});
  const hipResourceDesc resource = resource_of(image);
  if (buggy) RELATED("freed", hipFreeArray(image.release()));
  destroy(FLAGGED(create(resource)));
}

BUG(described_after_destruction, "stale-handle", options("on_error=refuse")) {
  const Array image({8, 8, 0});
  OK(create(resource_of(image)));
  if (buggy) RELATED("freed", hipDestroyTextureObject(object));
  hipResourceDesc resource;
  hipResourceViewDesc view;
  hipTextureDesc sampling;
  HIP_RESOURCE_DESC driver_resource;
  HIP_RESOURCE_VIEW_DESC driver_view;
  HIP_TEXTURE_DESC driver_sampling;
  OK(FLAGGED(hipGetTextureObjectResourceDesc(&resource, object)));
  OK(FLAGGED(hipGetTextureObjectResourceViewDesc(&view, object)));
  OK(FLAGGED(hipGetTextureObjectTextureDesc(&sampling, object)));
  OK(FLAGGED(hipTexObjectGetResourceDesc(&driver_resource, object)));
  OK(FLAGGED(hipTexObjectGetResourceViewDesc(&driver_view, object)));
  OK(FLAGGED(hipTexObjectGetTextureDesc(&driver_sampling, object)));
  if (!buggy) OK(hipDestroyTextureObject(object));
}

BUG(destroyed_twice, "freed-twice", may_crash()) {
  const Array image({8, 8, 0});
  OK(create(resource_of(image)));
  if (buggy) OK(hipDestroyTextureObject(object));
  OK(FLAGGED(hipDestroyTextureObject(object)));
}

BUG(never_destroyed, "handle-leak", says("texture object")) {
  const Array image({8, 8, 0});
  OK(FLAGGED(create(resource_of(image))));
  if (!buggy) OK(hipDestroyTextureObject(object));
  *static_cast<volatile hipTextureObject_t*>(&object) = nullptr;
}

// Either way the memory is freed before the object is destroyed.
BUG(sampled_after_free, "texture-backing-freed", cpu_device(), both_layouts()) {
  DeviceBuffer<float> memory(256);
  OK(RELATED("created", create(line(memory, 1024))));
  if (buggy) RELATED("freed", hipFree(memory.release()));
  FLAGGED(sample<<<1, 1>>>(object));
  OK(hipFree(memory.release()));
  OK(hipDestroyTextureObject(object));
}

BUG(stored_after_free, "texture-backing-freed", cpu_device(), says("surface object")) {
  Array image({8, 8, 0}, kFloat, HIP_VERSION_MAJOR >= 6 ? hipArraySurfaceLoadStore : 0);
  const hipResourceDesc resource = resource_of(image);
  hipSurfaceObject_t surface;
  OK(hipCreateSurfaceObject(&surface, &resource));
  if (buggy) OK(hipFreeArray(image.release()));
  FLAGGED(store<<<1, 1>>>(surface));
  OK(hipDestroySurfaceObject(surface));
}

BUG(sampled_after_destruction, "stale-handle", cpu_device(), severity("warning")) {
  const Array image({8, 8, 0});
  OK(create(resource_of(image)));
  sample<<<1, 1>>>(object);
  if (buggy) OK(hipDestroyTextureObject(object));
  FLAGGED(sample<<<1, 1>>>(object));
  if (!buggy) OK(hipDestroyTextureObject(object));
}

texture<float, 1> line_reference;
texture<float, 2> image_reference;

BUG(bound_past_end, "range-past-end", options("on_error=refuse")) {
  const DeviceBuffer<char> memory(1024);
  size_t offset;
  OK(FLAGGED(hipBindTexture(&offset, &line_reference, memory, &kFloat, buggy ? 2048 : 1024)));
  OK(FLAGGED(hipBindTexture2D(&offset, &image_reference, memory, &kFloat, 64, buggy ? 5 : 4, 256)));
  OK(hipUnbindTexture(&line_reference));
  OK(hipUnbindTexture(&image_reference));
  if (!buggy) return;
  const HIP_ARRAY_DESCRIPTOR shape{64, 5, HIP_AD_FORMAT_FLOAT, 1};
  FLAGGED(hipTexRefSetAddress(&offset, &line_reference, memory, 2048));
  FLAGGED(hipTexRefSetAddress2D(&image_reference, &shape, memory, 256));
}

BUG(bound_to_a_freed_array, "stale-handle", options("on_error=refuse")) {
  Array image({8, 8, 0});
  const hipArray_t array = image;
  if (buggy) OK(hipFreeArray(image.release()));
  OK(FLAGGED(hipBindTextureToArray(&image_reference, array, &kFloat)));
  OK(hipUnbindTexture(&image_reference));
  if (buggy) FLAGGED(hipTexRefSetArray(&image_reference, array, HIP_TRSA_OVERRIDE_FORMAT));
}

BUG(null_references, "null-argument", options("on_error=refuse")) {
  OK(hipTexRefSetFormat(&line_reference, HIP_AD_FORMAT_FLOAT, 1));
  if (!buggy) return;
  FLAGGED(hipBindTextureToMipmappedArray(nullptr, nullptr, &kFloat));
  FLAGGED(hipTexRefSetMipmappedArray(nullptr, nullptr, HIP_TRSA_OVERRIDE_FORMAT));
  FLAGGED(hipTexRefSetFormat(nullptr, HIP_AD_FORMAT_FLOAT, 1));
  FLAGGED(hipTexRefGetFormat(nullptr, nullptr, nullptr));
  FLAGGED(hipTexRefGetAddress(nullptr, &line_reference));
  FLAGGED(hipGetTextureAlignmentOffset(nullptr, &line_reference));
  FLAGGED(hipGetTextureReference(nullptr, &line_reference));
  FLAGGED(hipModuleGetTexRef(nullptr, nullptr, "name"));
  FLAGGED(hipCreateTextureObject(&object, nullptr, &kSampling, nullptr));
#if HIP_VERSION_MAJOR >= 6
  FLAGGED(hipTexRefGetArray(nullptr, &line_reference));
  FLAGGED(hipTexRefGetMipMappedArray(nullptr, &line_reference));
#endif
  OK(hipDeviceSynchronize());  // so that the last call is no tail call
}
