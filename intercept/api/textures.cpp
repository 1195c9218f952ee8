// Texture and surface objects, and the older texture references.
#include "validators/checks/arrays/textures.h"

#include <climits>

#include "intercept/call/export.h"
#include "intercept/decode/arrays.h"
#include "intercept/decode/objects.h"
#include "validators/checks/arrays/array_limits.h"
#include "validators/checks/transfers/geometry_check.h"

namespace hipcheck {
namespace {

using hip::ResourceType;
template <class Format>
using Resource = hip::ResourceDesc<Format>;

Block check_linear_memory(Call& call, Address address, uint64_t bytes) {
  const Pointee pointee = check_range(call, "devPtr", address, "sizeInBytes", bytes);
  require_hip_memory(call, pointee, "devPtr", address);
  return pointee.block;
}

Block check_rows(Call& call, Address address, Extent elements, uint32_t element, uint64_t pitch) {
  static constexpr EndpointNames kMemory{"devPtr", "pitchInBytes"};
  static constexpr ExtentNames kExtent{"width", "height"};
  const auto width = multiply_add(elements.width, element);
  if (width.value_or(0) == 0 || elements.height == 0) return {};
  const Endpoint end{&kMemory, address, Side::kDevice, false, {pitch}};
  const Transfer texture{end, end, &kExtent, elements, element};
  const LinearEnd rows(texture, end, {*width, elements.height});
  const auto span = rows.check_layout(call);
  if (!span) return {};
  const auto explain = [&](Finding& finding) { rows.explain_span(finding); };
  const Pointee pointee = check_memory(
      call, {kMemory.memory, address, span, false, Side::kDevice, Rule::kRangePastEnd, explain});
  require_hip_memory(call, pointee, kMemory.memory, address);
  return pointee.block;
}

// Returns the block that backs the texture.
template <class Format>
Block check_resource(Call& call, const Resource<Format>& resource) {
  switch (resource.type) {
    case ResourceType::kArray:
      return require_array(call, resource.memory, "the array");
    case ResourceType::kMipmappedArray:
      return require_handle(call, BlockKind::kMipmappedArray, resource.memory, "the mipmap");
    case ResourceType::kLinear:
      check_format(call, resource.format);
      return check_linear_memory(call, resource.memory, resource.width);
    case ResourceType::kPitch2D:
      return check_rows(call, resource.memory, {resource.width, resource.height},
                        check_format(call, resource.format), resource.pitch);
  }
  call.report(Rule::kInvalidValue, [&](Finding& finding) {
    finding.message = "resType " + std::to_string(static_cast<int>(resource.type)) +
                      " is no resource type; was the descriptor zeroed first?";
  });
  return {};
}

void explain_bad_alignment(Call& call, const char* name, uint64_t value,
                           DeviceAttribute attribute) {
  const int alignment = call.runtime.attribute(call.device(), attribute).value_or(0);
  if (alignment <= 0) return;
  call.report_if_refused(value % alignment != 0, name, value,
                         ("is not a multiple of " + std::to_string(alignment)).c_str(),
                         Rule::kMisaligned);
}

template <class Format>
void explain_bad_resource(Call& call, const Resource<Format>& resource) {
  if (resource.type < ResourceType::kLinear || !call.needs_explaining()) return;
  explain_bad_format(call, resource.format);
  explain_bad_alignment(call, "devPtr", resource.memory, DeviceAttribute::kTextureAlignment);
  if (resource.type == ResourceType::kLinear) {
    return call.report_if_refused(resource.width == 0, "sizeInBytes", 0, "must be positive");
  }
  explain_bad_alignment(call, "pitchInBytes", resource.pitch,
                        DeviceAttribute::kTexturePitchAlignment);
  call.report_if_refused(resource.height == 0, "height", 0, "must be positive");
  if (!call.needs_explaining()) return;
  explain_refused_shape(
      call, {{resource.width, resource.height, 0}, check_format(call, resource.format)});
}

void create_view(Call& call, const Handle* result, BlockKind kind, Block memory) {
  const Block object =
      create_object(call, result, "the result pointer", {.kind = kind, .device = call.device()});
  if (object) set_backing(object, memory);
}

template <class Format>
void create_texture(Call& call, Handle* result, const Resource<Format>* resource,
                    const void* sampling, const void* view) {
  call.require_pointer(sampling, "pTexDesc");
  if (!call.require_pointer(resource, "pResDesc")) return;
  create_view(call, result, BlockKind::kTexture, check_resource(call, *resource));
  call.report_if_refused(
      view && resource->type >= ResourceType::kLinear, "resType", static_cast<int>(resource->type),
      "is not an array, so pResViewDesc must be null", Rule::kContradictoryDescriptor);
  explain_bad_resource(call, *resource);
}

void create_surface(Call& call, Handle* result, const Resource<hip::ChannelFormatDesc>* resource) {
  if (!call.require_pointer(resource, "pResDesc")) return;
  const bool is_array = resource->type == ResourceType::kArray;
  const Block array = is_array ? check_resource(call, *resource) : Block();
  create_view(call, result, BlockKind::kSurface, array);
  call.report_if_refused(!is_array, "resType", static_cast<int>(resource->type),
                         "is not hipResourceTypeArray");
  call.report_if_refused(array && !shape_of(array).allows_surfaces, "resType", 0,
                         "names an array that was made without hipArraySurfaceLoadStore",
                         Rule::kArrayShape);
}

template <BlockKind kind>
void destroy_view(Call& call, Handle handle) {
  destroy_object(call, kind, handle, "the object");
}

void describe_texture(Call& call, void* result, Handle texture) {
  call.require_pointer(result, "the descriptor");
  require_handle(call, BlockKind::kTexture, texture, "textureObject");
}

// Binding or unbinding destroys the reference's old texture object, which waits for the device.
void unbind(Call& call, const void* reference) {
  call.require_pointer(reference, "the texture reference");
  wait_of_release(call, BlockKind::kTexture, call.device()).complete_if(call.forward());
}

template <class Format>
void bind(Call& call, const void* reference, const Resource<Format>& resource) {
  check_resource(call, resource);
  unbind(call, reference);
  explain_bad_resource(call, resource);
}

// UINT_MAX, the default, means the whole allocation, so only the first byte is checked.
uint64_t known_size(uint64_t size) { return size == UINT_MAX ? 1 : size; }

void bind_line(Call& call, void*, const void* reference, Address address,
               const hip::ChannelFormatDesc* format, uint64_t size) {
  if (!call.require_pointer(format, "desc")) return;
  bind<hip::ChannelFormatDesc>(call, reference,
                               {ResourceType::kLinear, address, *format, known_size(size)});
}

void bind_rows(Call& call, void*, const void* reference, Address address,
               const hip::ChannelFormatDesc* format, uint64_t width, uint64_t height,
               uint64_t pitch) {
  if (!call.require_pointer(format, "desc")) return;
  bind<hip::ChannelFormatDesc>(call, reference,
                               {ResourceType::kPitch2D, address, *format, width, height, pitch});
}

template <ResourceType type>
void bind_array(Call& call, const void* reference, Handle array, const void* format) {
  call.require_pointer(format, "desc");
  bind<hip::DriverFormat>(call, reference, {type, array});
}

void set_line(Call& call, void*, const void* reference, Address address, uint64_t size) {
  // A null address unbinds.
  if (address != 0) check_linear_memory(call, address, known_size(size));
  unbind(call, reference);
  if (call.needs_explaining()) {
    explain_bad_alignment(call, "dptr", address, DeviceAttribute::kTextureAlignment);
  }
}

void set_rows(Call& call, const void* reference, const hip::ArrayDescriptor* shape, Address address,
              uint64_t pitch) {
  if (!call.require_pointer(shape, "desc")) return;
  bind<hip::DriverFormat>(
      call, reference,
      {ResourceType::kPitch2D, address, shape->format, shape->width, shape->height, pitch});
}

template <ResourceType type>
void set_array(Call& call, const void* reference, Handle array, unsigned flags) {
  bind<hip::DriverFormat>(call, reference, {type, array});
  call.report_if_refused(flags != hip::kOverrideTextureFormat, "flags", as_bits(flags),
                         "is not HIP_TRSA_OVERRIDE_FORMAT");
}

void set_format(Call& call, const void* reference, hip::ArrayFormat format, unsigned channels) {
  call.require_pointer(reference, "texRef");
  check_format(call, hip::DriverFormat{format, channels});
}

// Failure only means that nothing of this kind is bound.
void query_reference(Call& call, void* result, const void* reference) {
  call.require_pointer(result, "the result pointer");
  call.require_pointer(reference, "the texture reference");
  call.mark_as_probe();
}

// Each of the results is optional.
void get_format(Call& call, void*, void*, const void* reference) {
  call.require_pointer(reference, "texRef");
}

void find_reference(Call& call, void* result, Handle, const char* name) {
  call.require_pointer(result, "texRef");
  call.require_pointer(name, "name");
}

}  // namespace

HIPCHECK_TEXTURE_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
