#include "intercept/decode/transfers.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/words.h"

namespace hipcheck {
namespace {

// A driver-style descriptor has a pointer field for each memory type; unused ones may hold garbage.
struct DriverNames {
  const char* type;
  EndpointNames host, device, array;
};

constexpr DriverNames kDriverSrc{"srcMemoryType",
                                 {"srcHost", "srcPitch", "srcHeight"},
                                 {"srcDevice", "srcPitch", "srcHeight"},
                                 {"srcArray"}};
constexpr DriverNames kDriverDst{"dstMemoryType",
                                 {"dstHost", "dstPitch", "dstHeight"},
                                 {"dstDevice", "dstPitch", "dstHeight"},
                                 {"dstArray"}};
constexpr ExtentNames kDriverExtent{"WidthInBytes", "Height", "Depth"};

void report_contradiction(Check& check, FunctionRef<std::string()> message) {
  check.report(Rule::kContradictoryDescriptor,
               [&](Finding& finding) { finding.message = message(); });
}

template <class MemoryType, class End>
std::optional<Endpoint> selected_by(uint32_t type, const End& end, const DriverNames& names) {
  switch (static_cast<MemoryType>(type)) {
    case MemoryType::kHost:
      return Endpoint{&names.host, end.host, Side::kHost};
    case MemoryType::kDevice:
      return Endpoint{&names.device, end.device, Side::kDevice};
    case MemoryType::kArray:
      return Endpoint{&names.array, end.array, Side::kEither, true};
    case MemoryType::kUnified:
    case MemoryType::kManaged:
      return Endpoint{&names.device, end.device, Side::kEither};
  }
  return std::nullopt;
}

template <class End>
std::optional<Endpoint> decode_driver_end(Check& check, const End& end, const DriverNames& names) {
  auto endpoint = !check.runtime.has(HipChange::kMemoryTypesRenumbered)
                      ? selected_by<hip::MemoryType5>(end.memory_type, end, names)
                      : selected_by<hip::MemoryType6>(end.memory_type, end, names);
  if (!endpoint) {
    check.report(Rule::kInvalidValue, [&](Finding& finding) {
      finding.message = fmt::format("{} {} is no hipMemoryType that can be copied", names.type,
                                    static_cast<int>(end.memory_type));
    });
    return std::nullopt;
  }
  if (endpoint->address == 0 && (end.host || end.device || end.array)) {
    report_contradiction(check, [&] {
      const EndpointNames& set = end.host ? names.host : end.device ? names.device : names.array;
      return fmt::format("{} selects {}, which is null, while {} is set", names.type,
                         endpoint->names->memory, set.memory);
    });
    return std::nullopt;
  }
  endpoint->origin = {end.x_in_bytes, end.y};
  endpoint->layout.pitch = end.pitch;
  if constexpr (requires { end.z; }) {
    endpoint->origin.z = end.z;
    endpoint->layout.slice_rows = end.height;
  }
  return endpoint;
}

template <class Descriptor>
std::optional<Transfer> decode_driver_copy(Check& check, const Descriptor* copy) {
  if (!check.require_pointer(copy, "pCopy")) return std::nullopt;
  Extent extent{copy->width_in_bytes, copy->height};
  if constexpr (requires { copy->depth; }) extent.depth = copy->depth;
  if (extent.empty()) return std::nullopt;
  const auto dst = decode_driver_end(check, copy->dst, kDriverDst);
  const auto src = decode_driver_end(check, copy->src, kDriverSrc);
  if (!dst || !src) return std::nullopt;
  return Transfer{*dst, *src, &kDriverExtent, extent};
}

struct ParmsNames {
  EndpointNames linear, array;
};

std::optional<Endpoint> decode_end(Check& check, const hip::Memcpy3DEnd& end, Side side,
                                   const ParmsNames& names) {
  if ((end.array != 0) == (end.ptr.ptr != 0)) {
    report_contradiction(check, [&] {
      return end.array
                 ? fmt::format("both {} ({}) and {} are set; was the descriptor zeroed first?",
                               names.array.memory, hex(end.array), names.linear.memory)
                 : fmt::format("neither {} nor {} is set", names.array.memory, names.linear.memory);
    });
    return std::nullopt;
  }
  const Position origin{end.pos.x, end.pos.y, end.pos.z};
  if (end.array) return Endpoint{&names.array, end.array, Side::kEither, true, {}, origin};
  return Endpoint{&names.linear, end.ptr.ptr, side, false, {end.ptr.pitch, end.ptr.ysize}, origin};
}

}  // namespace

std::optional<Transfer> decode(Check& check, const hip::Memcpy2D* copy) {
  return decode_driver_copy(check, copy);
}

std::optional<Transfer> decode(Check& check, const AnyDrvMemcpy3D* copy) {
  return !check.runtime.has(HipChange::kDriverCopyHas64BitFields)
             ? decode_driver_copy(check, reinterpret_cast<const hip::DrvMemcpy3D5*>(copy))
             : decode_driver_copy(check, reinterpret_cast<const hip::DrvMemcpy3D6*>(copy));
}

std::optional<Transfer> decode(Check& check, const hip::Memcpy3DParms* copy) {
  static constexpr ParmsNames kDst{{"dstPtr.ptr", "dstPtr.pitch", "dstPtr.ysize"}, {"dstArray"}};
  static constexpr ParmsNames kSrc{{"srcPtr.ptr", "srcPtr.pitch", "srcPtr.ysize"}, {"srcArray"}};
  static constexpr ExtentNames kExtent{"extent.width", "extent.height", "extent.depth"};
  if (!check.require_pointer(copy, "the descriptor")) return std::nullopt;
  const auto dst = decode_end(check, copy->dst, dst_side(copy->kind), kDst);
  const auto src = decode_end(check, copy->src, src_side(copy->kind), kSrc);
  if (!dst || !src) return std::nullopt;
  return Transfer{.dst = *dst,
                  .src = *src,
                  .names = &kExtent,
                  .extent = {copy->extent.width, copy->extent.height, copy->extent.depth},
                  .counts_array_elements = true};
}

void explain_bad_descriptor(Call& call, const hip::Memcpy3DParms& copy) {
  explain_bad_kind(call, copy.kind);
  call.report_if_refused(copy.dst.ptr.pitch < copy.dst.ptr.xsize, "dstPtr.pitch",
                         copy.dst.ptr.pitch, "is less than dstPtr.xsize", Rule::kPitchBelowWidth);
  call.report_if_refused(copy.src.ptr.pitch < copy.src.ptr.xsize, "srcPtr.pitch",
                         copy.src.ptr.pitch, "is less than srcPtr.xsize", Rule::kPitchBelowWidth);
}

}  // namespace hipcheck
