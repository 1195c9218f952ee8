#include "validators/kernels/launch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "report/options/options.h"
#include "report/support/words.h"
#include "validators/deep/guards.h"
#include "validators/graphs/capture.h"
#include "validators/graphs/node_work.h"
#include "validators/host/address_range.h"
#include "validators/kernels/launch_log.h"
#include "validators/memory/place.h"

namespace hipcheck {
namespace {

// HIP's memory is mapped high, so smaller words in a struct are sizes and indexes.
constexpr uint64_t kLowestAddressInStruct = uint64_t{1} << 32;

[[gnu::noinline]] void report_short_buffer(Check& check, const Kernel& kernel, uint64_t bytes) {
  check.report(Rule::kInvalidValue, Severity::kWarning, [&](Finding& finding) {
    finding.message =
        fmt::format("the argument buffer is given as {}, but {} needs {}", bytes_text(bytes),
                    text_of(kernel.name), grouped(kernel.argument_bytes));
  });
}

bool may_set_a_flag(const Touch& touch) {
  return may_write(touch.use) && host_can_poll(*touch.block);
}

// Null if the call does not hold this argument.
const char* bytes_of(const KernelCall& call, const AddressCarrier& carrier) {
  if (call.arguments) return static_cast<const char*>(call.arguments[carrier.index]);
  const bool held = fits(carrier.offset, carrier.words * sizeof(uint64_t), call.buffer_bytes);
  return held ? call.buffer + carrier.offset : nullptr;
}

}  // namespace

void decode_launch(Check& check, const KernelCall& call, int device, Launch& launch) {
  const Kernel& kernel = find_kernel(check, call.function, device);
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
  for (const AddressCarrier& carrier : kernel.carriers) {
    const char* bytes = bytes_of(call, carrier);
    if (call.arguments) check.require_pointer(bytes, carrier.label.c_str());
    const uint64_t lowest = carrier.is_pointer ? 0 : kLowestAddressInStruct;
    for (uint32_t word = 0; bytes && word < carrier.words; ++word) {
      uint64_t value = 0;
      std::memcpy(&value, bytes + word * sizeof value, sizeof value);
      if (value >= lowest && value < kAddressLimit) launch.addresses.push_back({value, number});
    }
    ++number;
  }
}

void record_launch(Check& check, const Launch& launch, Epoch epoch) {
  ordering().stream_of(epoch).mark(Hidden::kKernel);
  launch_log_of(check.thread).add(check, launch, epoch);
  if (options().deep) [[unlikely]] {
    guards().suspect(check, launch, epoch);
  }
}

[[gnu::flatten]] void submit_launch(Check& check, const KernelCall& call, Stream* stream,
                                    FunctionRef<bool()> forward) {
  LaunchLog& log = launch_log_of(check.thread);
  auto& [launch, touches] = log.scratch;
  decode_launch(check, call, stream ? stream->device : check.device(), launch);
  if (!stream) [[unlikely]] {
    forward();
    return;
  }
  if (stream->is_capturing()) [[unlikely]] {
    const CapturedCall captured = capture_call(check, *stream, forward);
    captured.keep(check, work_of_kernel(check, launch, stream->device));
    if (captured.ran_at_once()) record_launch(check, launch, enqueue_work(check, *stream, {}));
    return;
  }
  touches.clear();
  check_launch_arguments(check, launch, stream->device, touches);
  const Epoch epoch = enqueue_work(check, *stream, touches);
  record_launch(check, launch, epoch);  // before it can fault
  if (std::ranges::any_of(touches, &may_set_a_flag)) stream->mark(Hidden::kSignal);
  if (!forward()) [[unlikely]] {
    retract_work(touches, epoch);
    log.forget_last();
  }
}

}  // namespace hipcheck
