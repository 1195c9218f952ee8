#include "intercept/call/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.h"
#include "intercept/runtime/gpu_faults.h"
#include "intercept/runtime/last_error.h"
#include "intercept/runtime/quarantine.h"
#include "report/live/run.h"
#include "report/options/options.h"
#include "validators/checks/handles/handles.h"
#include "validators/checks/leaks/leaks.h"

namespace hipcheck {
namespace {

hip::Status refusal_for(Rule rule) {
  switch (rule) {
    case Rule::kPitchBelowWidth:
    case Rule::kRowExceedsPitch:
      return hip::kErrorInvalidPitchValue;
    case Rule::kWrongCopyKind:
      return hip::kErrorInvalidMemcpyDirection;
    case Rule::kStaleHandle:
    case Rule::kUnknownHandle:
      return hip::kErrorInvalidHandle;
    case Rule::kUnknownSymbol:
      return hip::kErrorInvalidSymbol;
    case Rule::kLaunchShape:
      return hip::kErrorInvalidConfiguration;
    default:
      return hip::kErrorInvalidValue;
  }
}

// Errors that programs routinely handle, which are not reported.
bool is_routine(hip::Status status) {
  using namespace hip;
  constexpr std::array kRoutine = {kErrorNotReady,
                                   kErrorNotSupported,
                                   kErrorNotFound,
                                   kErrorNoDevice,
                                   kErrorInsufficientDriver,
                                   kErrorDeinitialized,
                                   kErrorUnsupportedLimit,
                                   kErrorPeerAccessUnsupported,
                                   kErrorPeerAccessAlreadyEnabled,
                                   kErrorPeerAccessNotEnabled,
                                   kErrorHostMemoryAlreadyRegistered,
                                   kErrorGraphExecUpdateFailure};
  return std::find(kRoutine.begin(), kRoutine.end(), status) != kRoutine.end();
}

hip::Status as_runtime(Forwarding& forwarding, FunctionRef<hip::Status()> make_call) {
  const RunningAs runtime(Running::kRuntime);
  forwarding.is_in_runtime = true;
  const hip::Status status = make_call();
  forwarding.is_in_runtime = false;

  return status;
}

// Errors that any call can return, whatever its arguments. From 7.0, every call returns such an
// error once a GPU has faulted.
bool is_independent_of_arguments(hip::Status status) {
  using namespace hip;
  constexpr std::array kStates = {
      kErrorOutOfMemory,   kErrorNotInitialized, kErrorEccNotCorrectable, kErrorIllegalAddress,
      kErrorLaunchTimeOut, kErrorAssert,         kErrorLaunchFailure};
  return std::find(kStates.begin(), kStates.end(), status) != kStates.end() ||
         (status >= kErrorStreamCaptureUnsupported && status <= kErrorStreamCaptureWrongThread);
}

std::string name_of(hip::Status status) {
  const InternalHipCalls own_calls;
  auto* name = reinterpret_cast<const char* (*)(hip::Status)>(runtime_symbol("hipGetErrorName"));
  return fmt::format("{} ({})", name ? name(status) : "error", status);
}

}  // namespace

bool Call::forward_by(FunctionRef<hip::Status()> make_call) {
  if (is_refused()) [[unlikely]] {
    return answer(must_refuse ? hip::kErrorInvalidValue : refusal_for(*error()));
  }
  save_to_log(Table::kThreads, *record_);
  forwarding_.status =
      options().deep ? forward_evicting_on_oom(make_call) : as_runtime(forwarding_, make_call);
  record_->returned = true;
  if (status() == hip::kSuccess) return true;
  notice_gpu_failure();
  return false;
}

// A failed assertion or a trap is no fault that hipcheck hears of, so this call stands for it.
void Call::notice_gpu_failure() {
  if (is_routine(status()) || !runtime_fails_every_call_with(status())) return;
  if (status() == hip::kErrorIllegalAddress) await_gpu_fault();
  report(Rule::kApiError, [&](Finding& finding) {
    finding.message = "failed with " + name_of(status());
    finding.details = {{"cause", "earlier work failed on the GPU, so HIP fails every call"}};
  });
  stop_checking();
}

hip::Status Call::forward_evicting_on_oom(FunctionRef<hip::Status()> make_call) {
  // From 7.0 the last error is sticky, so a failed first attempt must not leave one.
  const SavedLastError before;
  const hip::Status first = as_runtime(forwarding_, make_call);
  if (first != hip::kErrorOutOfMemory || record_->shape == CallRecord::Shape::kLaunch ||
      !empty_quarantine(origin)) {
    return first;
  }
  before.restore();
  return as_runtime(forwarding_, make_call);
}

bool Call::answer(hip::Status result) {
  forwarding_.status = result;
  set_last_error(result);
  record_->returned = true;
  return result == hip::kSuccess;
}

bool Call::is_unexplained() const {
  // On a machine without a GPU, HIP 5 returns this for every call.
  const auto has_no_gpu = [&] {
    return status() == hip::kErrorInvalidDevice && runtime.device_count() == 0;
  };
  return !is_explained() && !is_probe_ && !is_routine(status()) && !has_no_gpu();
}

bool Call::may_explain_with(Rule rule) const {
  // The runtime also returns "out of memory" for an invalid size.
  const bool is_bad_size = (rule == Rule::kSizeOverflow || rule == Rule::kMisaligned) &&
                           status() == hip::kErrorOutOfMemory;
  return (is_bad_size || !is_independent_of_arguments(status())) && is_unexplained();
}

void Call::report_value(Rule rule, Severity severity, const char* name, ArgumentValue argument,
                        const char* fault) {
  const uint64_t value = argument.value;
  report(rule, severity, [&](Finding& finding) {
    const auto as_signed = static_cast<int64_t>(value);
    const bool is_bits = argument.is_bits || rule == Rule::kMisaligned;
    const std::string number = as_signed < 0 ? fmt::format("{}", as_signed)
                               : is_bits     ? hex(value)
                                             : grouped(value);
    finding.message = fmt::format("{} {} {}", name, number, fault);
    finding.details.push_back({"returned", name_of(status())});
  });
}

void Call::report_device_if_refused(int device, const char* name, Severity severity) {
  if (!needs_explaining()) return;
  const int count = runtime.device_count();
  if (count == 0 || (device >= 0 && device < count)) return;
  report_value(Rule::kInvalidValue, severity, name, device,
               fmt::format("is not a device: this process has {}", count).c_str());
}

void Call::explain_failure() {
  if (!is_unexplained()) return;
  if (status() == hip::kErrorOutOfMemory) {
    return report_out_of_memory(
        *this, record_->shape == CallRecord::Shape::kAllocate ? record_->bytes : 0);
  }
  if (unseen_handle.name && needs_explaining()) return report_unseen_handle(*this);
  report(Rule::kApiError,
         [&](Finding& finding) { finding.message = "failed with " + name_of(status()); });
}

}  // namespace hipcheck
