#include "intercept/runtime/last_error.h"

namespace hipcheck {
namespace {

// To set an error, hipcheck provokes this one and stands in for it. Each runtime then keeps or
// overwrites it by its own rules, also in calls that hipcheck does not see.
constexpr hip::Status kPlaceholder = hip::kErrorInvalidDevice;
constinit thread_local hip::Status stands_for = hip::kSuccess;

hip::Status peek() { return real_function<hip::Status()>(Api::hipPeekAtLastError)(); }

hip::Status take_last_result() { return real_function<hip::Status()>(Api::hipExtGetLastError)(); }

}  // namespace

bool keeps_last_result() noexcept { return runtime_version() >= 604; }

void set_last_error(hip::Status status) noexcept {
  const RunningAs runtime(Running::kRuntime);
  stands_for = status;
  if (status == hip::kSuccess) {
    real_function<hip::Status()>(Api::hipGetLastError)();
  } else {
    real_function<hip::Status(int)>(Api::hipSetDevice)(-1);
  }
}

void forget_set_error() noexcept { stands_for = hip::kSuccess; }

hip::Status translate_last_result(hip::Status answer) noexcept {
  return answer == kPlaceholder && stands_for != hip::kSuccess ? stands_for : answer;
}

hip::Status translate_last_error(hip::Status answer, bool consumed) noexcept {
  const hip::Status meant = translate_last_result(answer);
  if (consumed || answer != kPlaceholder) forget_set_error();
  return meant;
}

hip::Status peek_last_error() noexcept { return translate_last_error(peek(), false); }

OwnCalls::OwnCalls() noexcept
    : follows_success_(keeps_last_result() && take_last_result() == hip::kSuccess),
      before_(peek_last_error()) {}

OwnCalls::~OwnCalls() {
  if (peek_last_error() != before_) set_last_error(before_);
  if (follows_success_) take_last_result();
}

}  // namespace hipcheck
