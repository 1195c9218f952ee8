#include "validators/checks/launches/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/address_range.h"
#include "base/words.h"
#include "report/options/options.h"
#include "validators/checks/launches/launch_shape.h"
#include "validators/deep/guarded_blocks.h"

namespace hipcheck {
namespace {

// HIP memory is mapped above 4 GiB, so smaller words in a struct are taken for sizes or indexes.
constexpr uint64_t kLowestAddressInStruct = uint64_t{1} << 32;

[[gnu::noinline]] void report_short_buffer(Check& check, const Kernel& kernel, uint64_t bytes) {
  check.report(Rule::kInvalidValue, Severity::kWarning, [&](Finding& finding) {
    finding.message =
        fmt::format("the argument buffer is given as {}, but {} needs {}", bytes_text(bytes),
                    text_of(kernel.name), grouped(kernel.argument_bytes));
  });
}

// Null if the call's argument buffer is too short to hold this parameter.
const char* bytes_of(const KernelCall& call, const PointerParameter& parameter) {
  if (call.arguments) return static_cast<const char*>(call.arguments[parameter.index]);
  const bool held = fits(parameter.offset, parameter.words * sizeof(uint64_t), call.buffer_bytes);
  return held ? call.buffer + parameter.offset : nullptr;
}

}  // namespace

void decode_launch(Check& check, const KernelCall& call, int device, Launch& launch) {
  const Kernel& kernel = find_kernel(call.function, device, [&](bool is_stub) {
    return check.runtime.kernel_limits(call.function, is_stub, device);
  });
  launch.kernel = &kernel;
  launch.addresses.clear();
  check_launch_shape(check, kernel, call.shape, device);
  if (!call.arguments && kernel.argument_bytes != 0) {
    if (!check.require_pointer(call.buffer, "the list of the kernel's arguments")) return;
    if (call.buffer_bytes < kernel.argument_bytes) {
      report_short_buffer(check, kernel, call.buffer_bytes);
    }
  }
  uint64_t number = 0;
  for (const PointerParameter& parameter : kernel.pointer_parameters) {
    const char* bytes = bytes_of(call, parameter);
    if (call.arguments) check.require_pointer(bytes, parameter.label.c_str());
    for (uint32_t word = 0; bytes && word < parameter.words; ++word) {
      uint64_t value = 0;
      std::memcpy(&value, bytes + word * sizeof value, sizeof value);
      if (parameter.is_pointer || (value >= kLowestAddressInStruct && value < kAddressLimit)) {
        launch.addresses.push_back({std::min(value, PassedAddress::kOutOfRange), number});
      }
    }
    ++number;
  }
}

void record_launch(Check& check, const Launch& launch, Epoch epoch) {
  ordering().stream_of(epoch).mark_as_kernel();
  launch_log_of(check.thread).add(launch, epoch, check.origin, check.node.stack);
  if (options().deep) [[unlikely]] {
    guarded_blocks().suspect(check, launch, epoch);
  }
}

}  // namespace hipcheck
