#include "intercept/decode/arrays.h"

#include <fmt/core.h>

#include <algorithm>

#include "validators/checks/arrays/array_limits.h"
#include "validators/checks/arrays/array_shape.h"

namespace hipcheck {
namespace {

bool check_channel_count(Check& check, unsigned channels) {
  if (channels == 1 || channels == 2 || channels == 4) return true;
  check.report(Rule::kChannelCount, [&](Finding& finding) {
    finding.message = fmt::format("the format has {} channels; it must have 1, 2 or 4", channels);
    if (channels == 3) finding.details.push_back({"fix", "pad each element with a fourth channel"});
  });
  return false;
}

uint32_t channel_bytes(const hip::ChannelFormatDesc& format) {
  const int bits = format.bits[0];
  const bool is_float = format.kind == hip::ChannelFormatDesc::kFloat;
  const bool is_known = format.kind <= hip::ChannelFormatDesc::kFloat &&
                        (bits == 16 || bits == 32 || (bits == 8 && !is_float));
  return is_known ? bits / 8 : 0;
}

uint32_t channel_bytes(hip::ArrayFormat format) {
  using enum hip::ArrayFormat;
  switch (format) {
    case kUnsigned8:
    case kSigned8:
      return 1;
    case kUnsigned16:
    case kSigned16:
    case kHalf:
      return 2;
    case kUnsigned32:
    case kSigned32:
    case kFloat:
      return 4;
  }
  return 0;
}

void explain_bad_flags(Call& call, unsigned flags) {
  const auto report_if_refused = [&](unsigned bits, const char* fault) {
    call.report_if_refused((flags & bits) != 0, "flags", as_bits(flags), fault, Rule::kArrayShape);
  };
  report_if_refused(~(hip::kArrayLayered | hip::kArraySurfaceLoadStore | hip::kArrayCubemap |
                      hip::kArrayTextureGather),
                    "has unknown bits");
  report_if_refused(hip::kArrayCubemap, "asks for a cubemap, which this runtime lacks");
  report_if_refused(~hip::kArrayLayered, "is not accepted for an array of this shape");
}

}  // namespace

uint32_t check_format(Check& check, const hip::ChannelFormatDesc& format) {
  const auto& bits = format.bits;
  const auto channels = std::ranges::count_if(bits, [](int width) { return width != 0; });
  if (std::count(bits.begin(), bits.begin() + channels, bits[0]) != channels ||
      (channels != 0 && bits[0] == 0)) {
    check.report(Rule::kChannelFormat, [&](Finding& finding) {
      finding.message = fmt::format(
          "the channels have {}, {}, {} and {} bits; those in use must be equal and come first",
          bits[0], bits[1], bits[2], bits[3]);
    });
    return 0;
  }
  return check_channel_count(check, channels) ? channel_bytes(format) * channels : 0;
}

uint32_t check_format(Check& check, const hip::DriverFormat& format) {
  return check_channel_count(check, format.channels)
             ? channel_bytes(format.format) * format.channels
             : 0;
}

void explain_bad_format(Call& call, const hip::ChannelFormatDesc& format) {
  call.report_if_refused(format.kind > hip::ChannelFormatDesc::kFloat, "the format's kind",
                         static_cast<int>(format.kind), "is not signed, unsigned or float",
                         Rule::kChannelFormat);
  call.report_if_refused(channel_bytes(format) == 0, "the channel width", format.bits[0],
                         "is not 8, 16 or 32 bits for integers, or 16 or 32 for floats",
                         Rule::kChannelFormat);
}

void explain_bad_format(Call& call, const hip::DriverFormat& format) {
  call.report_if_refused(channel_bytes(format.format) == 0, "Format",
                         static_cast<int>(format.format), "is no hipArray_Format",
                         Rule::kChannelFormat);
}

template <class Format>
void create_array(Call& call, const ArrayRequest& request, const Format& format) {
  const ArrayShape shape{
      .elements = {request.extent.width, request.extent.height, request.extent.depth},
      .element_bytes = check_format(call, format),
      .levels = std::max(request.levels, 1U),
      .layered = (request.flags & hip::kArrayLayered) != 0,
      .allows_surfaces = request.flags == 0 || (request.flags & hip::kArraySurfaceLoadStore) != 0};
  call.log_arguments(CallRecord::Shape::kAllocate, 0, 0, shape.bytes());
  call.require_pointer(request.result, "array");
  if (call.forward() && request.result) {
    call.log_arguments(CallRecord::Shape::kAllocate, *request.result, 0, shape.bytes());
    add_array(call, request.kind, *request.result, shape, request.owner);
    return;
  }
  explain_bad_format(call, format);
  if (call.needs_explaining()) explain_refused_shape(call, shape);
  explain_bad_flags(call, request.flags);
}

template void create_array(Call&, const ArrayRequest&, const hip::ChannelFormatDesc&);
template void create_array(Call&, const ArrayRequest&, const hip::DriverFormat&);

}  // namespace hipcheck
