#include "intercept/call/export.h"
#include "intercept/runtime/last_error.h"

namespace hipcheck {
namespace {

template <Api api>
hip::Status read_error() {
  const RunningAs runtime(Running::kRuntime);
  const hip::Status answer = real_function<hip::Status()>(api)();
  if (api == Api::hipExtGetLastError && keeps_last_result()) return translate_last_result(answer);
  return translate_last_error(answer, api != Api::hipPeekAtLastError);
}

}  // namespace

HIPCHECK_ERROR_STATE_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
