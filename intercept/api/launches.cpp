#include "intercept/decode/launches.h"

#include <cstring>

#include "intercept/call/export.h"
#include "intercept/runtime/last_error.h"
#include "validators/code/formats/kernel_metadata.h"
#include "validators/code/launch_log.h"
#include "validators/deep/guarded_blocks.h"
#include "validators/graphs/capture.h"
#include "validators/ordering/host_wait.h"
#include "validators/submit/launches.h"

namespace hipcheck {
namespace {

using hip::Arguments;
using hip::LaunchExtra;

// The ordering model is not told of this wait, so the program's races are still found.
void wait_for_kernel(Call& call, Handle stream) {
  if (any_capture_in_progress()) return;
  if (call.is_per_thread() && stream <= hip::kStreamLegacy) stream = hip::kStreamPerThread;
  if (InternalHipCalls()(Api::hipStreamSynchronize, stream) != hip::kSuccess) return;
  LaunchLog& log = launch_log_of(call.thread);
  log.forget_last();
  if (options().deep) guarded_blocks().inspect_after(log.scratch.launch, call.origin);
}

void launch(Call& call, const KernelCall& kernel, Handle handle) {
  Stream* stream = call.stream(handle);
  submit_launch(call, kernel, stream, [&] {
    call.log_arguments(CallRecord::Shape::kLaunch,
                       launch_log_of(call.thread).scratch.launch.kernel->name);
    return call.forward();
  });
  if (call.status() != hip::kSuccess) [[unlikely]] {
    call.report_null_if_refused(reinterpret_cast<void*>(kernel.function), "the kernel");
  } else if (options().serialize_launches && stream) [[unlikely]] {
    wait_for_kernel(call, handle);
  }
}

void record_if_given(Call& call, Handle event_handle, const char* name, Handle stream_handle) {
  Event* event = event_handle ? find_event(call, event_handle, name) : nullptr;
  Stream* stream = event ? call.stream(stream_handle) : nullptr;
  if (stream && stream->is_capturing()) return capture_event_record(call, *stream, event_handle);
  if (stream) record_event(*event, *stream);
}

void launch_timed(Call& call, const KernelCall& kernel, Handle stream, Handle start, Handle stop) {
  record_if_given(call, start, "startEvent", stream);
  if (stop) find_event(call, stop, "stopEvent");
  launch(call, kernel, stream);
  if (call.status() == hip::kSuccess) record_if_given(call, stop, "stopEvent", stream);
}

template <class Size>
void launch_stub(Call& call, Address stub, Dim3 grid, Dim3 block, Arguments arguments, Size shared,
                 Handle stream) {
  launch(call, {stub, {grid, block, shared}, arguments}, stream);
}

void launch_stub_timed(Call& call, Address stub, Dim3 grid, Dim3 block, Arguments arguments,
                       uint64_t shared, Handle stream, Handle start, Handle stop, int) {
  launch_timed(call, {stub, {grid, block, shared}, arguments}, stream, start, stop);
}

void launch_function(Call& call, Handle function, uint32_t grid_x, uint32_t grid_y, uint32_t grid_z,
                     uint32_t x, uint32_t y, uint32_t z, uint32_t shared, Handle stream,
                     Arguments arguments, const LaunchExtra* extra) {
  const LaunchShape shape{{grid_x, grid_y, grid_z}, {x, y, z}, shared};
  launch(call, kernel_call(function, shape, arguments, extra), stream);
  call.report_if_refused(arguments && extra, "extra", reinterpret_cast<uint64_t>(extra),
                         "must be null when kernelParams is given");
}

void launch_function_cooperative(Call& call, Handle function, uint32_t grid_x, uint32_t grid_y,
                                 uint32_t grid_z, uint32_t x, uint32_t y, uint32_t z,
                                 uint32_t shared, Handle stream, Arguments arguments) {
  launch_function(call, function, grid_x, grid_y, grid_z, x, y, z, shared, stream, arguments, {});
}

// `Flags` is empty for the older of the two entry points.
template <class... Flags>
void launch_threads(Call& call, Handle function, uint32_t grid_x, uint32_t grid_y, uint32_t grid_z,
                    uint32_t x, uint32_t y, uint32_t z, uint64_t shared, Handle stream,
                    Arguments arguments, const LaunchExtra* extra, Handle start, Handle stop,
                    Flags...) {
  const LaunchShape shape{{grid_x, grid_y, grid_z}, {x, y, z}, shared, true};
  launch_timed(call, kernel_call(function, shape, arguments, extra), stream, start, stop);
}

template <class Size, class... Extra>
void launch_configured(Call& call, const hip::LaunchConfig<Size>* config, Handle function,
                       Arguments arguments, Extra... extra) {
  if (!call.require_pointer(config, "config")) return;
  const LaunchShape shape{config->grid, config->block, config->shared_bytes};
  launch(call, kernel_call(function, shape, arguments, extra...), config->stream);
}

// Recursive: each launch's `forward` submits the rest, so all are retracted if the call fails.
template <class Params>
bool submit_all(Call& call, std::span<const Params> launches) {
  if (launches.empty()) return call.forward();
  const Params& first = launches.front();
  submit_launch(call,
                {first.function, {first.grid, first.block, first.shared_bytes}, first.arguments},
                call.stream(first.stream), [&] {
                  auto& scratch = launch_log_of(call.thread).scratch;
                  const auto own = scratch;
                  const bool succeeded = submit_all(call, launches.subspan(1));
                  scratch = own;
                  return succeeded;
                });
  return call.status() == hip::kSuccess;
}

template <class Params>
void launch_on_devices(Call& call, const Params* list, int count, unsigned flags) {
  constexpr unsigned kNoWaitBefore = 1, kNoWaitAfter = 2;
  if (!call.require_pointer(list, "launchParamsList")) return;
  if (count <= 0 || count > call.runtime.device_count()) {
    call.forward();
    return call.report_if_refused(true, "numDevices", count,
                                  "is not between 1 and the number of devices");
  }
  const std::span launches(list, count);
  const auto wait_unless = [&](unsigned flag) {
    for (const Params& each : launches) {
      Stream* stream = (flags & flag) == 0 ? call.stream(each.stream) : nullptr;
      if (stream) HostWait(*stream, Wait::kPromised).complete_if(true);
    }
  };
  wait_unless(kNoWaitBefore);
  if (submit_all(call, launches)) wait_unless(kNoWaitAfter);
}

// The legacy launch API: hipConfigureCall, hipSetupArgument for each argument, then hipLaunchByPtr.
// Evaluating an argument may launch other kernels, so configurations nest.
void configure(Call& call, Dim3 grid, Dim3 block, uint64_t shared, Handle stream) {
  if (call.forward())
    launch_log_of(call.thread).configured.push_back({{grid, block, shared}, stream});
}

void add_argument(Call& call, const char* value, uint64_t size, uint64_t offset) {
  auto& configured = launch_log_of(call.thread).configured;
  if (!call.require_pointer(value, "arg") || configured.empty()) return;
  if (!fits(offset, size, kMaxArgumentBytes)) return;
  std::string& buffer = configured.back().arguments;
  buffer.resize(std::max(buffer.size(), offset + size));
  std::memcpy(buffer.data() + offset, value, size);
}

void launch_as_configured(Call& call, Address stub) {
  auto& configured = launch_log_of(call.thread).configured;
  if (configured.empty()) return;
  const ConfiguredLaunch last = std::move(configured.back());
  configured.pop_back();
  launch(call, {stub, last.shape, nullptr, last.arguments.data(), last.arguments.size()},
         last.stream);
}

// hip_impl::hipLaunchKernelGGLImpl, which only HIP 5.2 exports. It returns no status.
void launch_for_macro(Address stub, const Dim3& grid, const Dim3& block, uint32_t shared,
                      Handle stream, const LaunchExtra* extra) {
  constexpr Api kApi = Api::_ZN8hip_impl22hipLaunchKernelGGLImplEmRK4dim3S2_jP12ihipStream_tPPv;
  const auto forward = [&] {
    real_function<decltype(launch_for_macro)>(kApi)(stub, grid, block, shared, stream, extra);
    return hip::kSuccess;
  };
  if (running != Running::kProgram) return static_cast<void>(forward());
  Forwarding forwarding{nullptr, forward};
  run_call(Api::hipLaunchKernel, false, this_call_site(), forwarding, [&](Call& call) {
    launch(call, kernel_call(stub, {grid, block, shared}, nullptr, extra), stream);
  });
}

}  // namespace

HIPCHECK_LAUNCH_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
