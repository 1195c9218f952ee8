#include "intercept/decode/arrays.h"

#include "intercept/call/export.h"
#include "intercept/decode/objects.h"
#include "validators/checks/arrays/array_shape.h"

namespace hipcheck {
namespace {

void allocate_3d_array(Call& call, Handle* array, const hip::ChannelFormatDesc* format,
                       hip::Extent extent, unsigned flags) {
  if (call.require_pointer(format, "desc")) create_array(call, {array, extent, flags}, *format);
}

void allocate_array(Call& call, Handle* array, const hip::ChannelFormatDesc* format, uint64_t width,
                    uint64_t height, unsigned flags) {
  allocate_3d_array(call, array, format, {width, height, 0}, flags);
}

void allocate_mipmap(Call& call, Handle* array, const hip::ChannelFormatDesc* format,
                     hip::Extent extent, unsigned levels, unsigned flags) {
  if (!call.require_pointer(format, "desc")) return;
  create_array(call, {array, extent, flags, BlockKind::kMipmappedArray, levels}, *format);
}

void create_2d_array(Call& call, Handle* array, const hip::ArrayDescriptor* shape) {
  if (!call.require_pointer(shape, "pAllocateArray")) return;
  create_array(call, {array, {shape->width, shape->height, 0}}, shape->format);
}

void create_3d_array(Call& call, Handle* array, const hip::Array3DDescriptor* shape) {
  if (!call.require_pointer(shape, "pAllocateArray")) return;
  create_array(call, {array, shape->extent, shape->flags}, shape->format);
}

void create_mipmap(Call& call, Handle* array, const hip::Array3DDescriptor* shape,
                   unsigned levels) {
  if (!call.require_pointer(shape, "pMipmappedArrayDesc")) return;
  create_array(call, {array, shape->extent, shape->flags, BlockKind::kMipmappedArray, levels},
               shape->format);
}

void free_array(Call& call, Handle array) {
  destroy_object(call, BlockKind::kArray, array, "array");
}

void free_mipmap(Call& call, Handle array) {
  destroy_object(call, BlockKind::kMipmappedArray, array, "mipmappedArray");
}

void get_level(Call& call, Handle* result, Handle handle, unsigned level) {
  call.require_pointer(result, "levelArray");
  const Block mipmap = require_handle(call, BlockKind::kMipmappedArray, handle, "mipmappedArray");
  if (mipmap) check_level(call, mipmap, level);
  if (call.forward() && result) {
    add_array(call, BlockKind::kArray, *result,
              mipmap ? shape_of(mipmap).level(level) : ArrayShape(), mipmap);
  }
}

void describe_array(Call& call, void* result, Handle array) {
  call.require_pointer(result, "the descriptor");
  require_array(call, array, "array");
}

// Each of the results is optional.
void get_array_info(Call& call, void*, void*, void*, Handle array) {
  require_array(call, array, "array");
}

void get_mipmap_requirements(Call& call, void* result, Handle array, int device) {
  call.require_pointer(result, "memoryRequirements");
  require_handle(call, BlockKind::kMipmappedArray, array, "mipmap");
  call.forward();
  call.report_device_if_refused(device, "device");
}

}  // namespace

HIPCHECK_ARRAY_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
