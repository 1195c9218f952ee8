#include "intercept/call/call.h"

#include <fmt/core.h>

#include <algorithm>

#include "intercept/runtime/last_error.h"
#include "report/options/options.h"
#include "report/support/words.h"
#include "validators/memory/leaks.h"
#include "validators/registry/handles.h"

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

// Answers that programs routinely handle.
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

std::string name_of(hip::Status status) {
  const OwnCalls own_calls;
  auto* name = reinterpret_cast<const char* (*)(hip::Status)>(runtime_symbol("hipGetErrorName"));
  return fmt::format("{} ({})", name ? name(status) : "error", status);
}

}  // namespace

bool Call::forward_by(FunctionRef<hip::Status()> make_call) {
  if (error() && options().on_error == OnError::kRefuse) [[unlikely]] {
    forwarding_.status = refusal_for(*error());
    set_last_error(status());
  } else {
    const RunningAs runtime(Running::kRuntime);
    forwarding_.status = make_call();
    if (status() != hip::kSuccess && status() != hip::kErrorNotReady) forget_set_error();
  }
  record_->returned = true;
  return status() == hip::kSuccess;
}

bool Call::is_unexplained() const { return !is_explained() && !is_probe_ && !is_routine(status()); }

void Call::report_value(Rule rule, Severity severity, const char* name, uint64_t value,
                        const char* fault) {
  report(rule, severity, [&](Finding& finding) {
    const auto as_signed = static_cast<int64_t>(value);
    const bool is_bits = std::string_view(name).ends_with("lags") || rule == Rule::kMisaligned;
    const std::string number = as_signed < 0 ? fmt::format("{}", as_signed)
                               : is_bits     ? hex(value)
                                             : grouped(value);
    finding.message = fmt::format("{} {} {}", name, number, fault);
    finding.details.push_back({"returned", name_of(status())});
  });
}

void Call::blame_device(int device, const char* name, Severity severity) {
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
  // HIP 5 answers every call so on a machine without a GPU.
  if (status() == hip::kErrorInvalidDevice && runtime.device_count() == 0) return;
  if (unseen_handle.name) return blame_unseen_handle(*this);
  report(Rule::kApiError,
         [&](Finding& finding) { finding.message = "failed with " + name_of(status()); });
}

}  // namespace hipcheck
