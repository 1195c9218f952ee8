// Decodes HIP's two kinds of element format, and the calls that create arrays.
#pragma once
#include "intercept/abi/arrays.h"
#include "intercept/call/call.h"

namespace hipcheck {

// The size of an element, or 0 if that is not known. Reports what no version of HIP accepts.
uint32_t check_format(Check& check, const hip::ChannelFormatDesc& format);
uint32_t check_format(Check& check, const hip::DriverFormat& format);

// Call after forwarding. A later HIP may accept these formats, so only a refusal is reported.
void explain_bad_format(Call& call, const hip::ChannelFormatDesc& format);
void explain_bad_format(Call& call, const hip::DriverFormat& format);

struct ArrayRequest {
  const Handle* result;
  hip::Extent extent;
  unsigned flags = 0;
  BlockKind kind = BlockKind::kArray;
  unsigned levels = 1;
  Block owner;  // of its memory, if that is not the array's own
};

// Checks, forwards and records.
template <class Format>
void create_array(Call& call, const ArrayRequest& request, const Format& format);

}  // namespace hipcheck
