// HIP 7's rules for the last error, for the few calls here that can fail.
#include <utility>

#include "tests/benchmarks/null_runtime/stubs.h"

namespace {

constexpr int kInvalidDevice = 101;

constinit thread_local int last_error = 0;
constinit thread_local int last_result = 0;

}  // namespace

int null_hip::returned(int status) {
  if (status != 0) last_error = status;
  return last_result = status;
}

// NOLINTBEGIN(readability-identifier-naming): HIP's names
extern "C" int hipGetLastError() { return std::exchange(last_error, 0); }
extern "C" int hipExtGetLastError() { return std::exchange(last_result, 0); }
extern "C" int hipPeekAtLastError() { return null_hip::returned(last_error); }
extern "C" int hipSetDevice(int device) { return null_hip::returned(device ? kInvalidDevice : 0); }
extern "C" int hipCtxSetCurrent() { return null_hip::returned(0); }
// NOLINTEND(readability-identifier-naming)
