#include "intercept/decode/redzone_disguise.h"

#include <cstring>

#include "report/live/run.h"
#include "validators/deep/guarded_blocks.h"

namespace hipcheck {
namespace {

struct RedzoneSizes {
  static constexpr uint64_t kMagic = 0x2d5a63;
  static constexpr uint64_t kUnit = 256;
  static constexpr size_t kOffsetInHandle = 56;
  uint64_t magic : 22;
  uint64_t units_before : 17;
  uint64_t bytes_after : 25;
};

}  // namespace

hip::Address address_to_query(hip::Address address) {
  static constinit char unknown = 0;
  return is_in_guard_zone(address) ? reinterpret_cast<hip::Address>(&unknown) : address;
}

void add_redzones_to_handle(hip::Address address, void* handle) {
  if (!guards_allocations()) return;
  RedzoneSizes sizes{};
  if (const auto near = guarded_blocks().around(address)) {
    sizes = {RedzoneSizes::kMagic, (near->base - near->backing.base) / RedzoneSizes::kUnit,
             near->backing.base + near->backing.bytes - (near->base + near->size)};
    add_remark(
        "memory with redzones was exported: the process that opens it must run under hipcheck");
  }
  std::memcpy(static_cast<char*>(handle) + RedzoneSizes::kOffsetInHandle, &sizes, sizeof sizes);
}

AddressRange without_redzones(AddressRange opened, const void* handle) {
  RedzoneSizes sizes{};
  std::memcpy(&sizes, static_cast<const char*>(handle) + RedzoneSizes::kOffsetInHandle,
              sizeof sizes);
  const uint64_t before = sizes.units_before * RedzoneSizes::kUnit;
  if (sizes.magic != RedzoneSizes::kMagic || before + sizes.bytes_after >= opened.size)
    return opened;
  return {opened.base + before, opened.size - before - sizes.bytes_after};
}

}  // namespace hipcheck
