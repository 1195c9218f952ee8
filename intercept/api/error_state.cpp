#include "intercept/call/export.h"
#include "intercept/runtime/last_error.h"

namespace hipcheck {
namespace {

template <Api api>
hip::Status read_error() {
  const RunningAs runtime(Running::kRuntime);
  return translate_last_error(real_function<hip::Status()>(api)(), api != Api::hipPeekAtLastError);
}

}  // namespace

HIPCHECK_ERROR_STATE_ENTRY_POINTS(HIPCHECK_EXPORT)

}  // namespace hipcheck
