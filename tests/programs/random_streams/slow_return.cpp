// Goes between hipcheck and the runtime, and can keep a thread inside a call for as long as a test
// likes, as a long kernel or the scheduler might.
#include <dlfcn.h>
#include <hip/hip_runtime_api.h>

#include <functional>
#include <utility>

namespace {

thread_local std::function<void()>* before_return = nullptr;

template <class... Args>
hipError_t forward(const char* name, Args... args) {
  const hipError_t status =
      reinterpret_cast<hipError_t (*)(Args...)>(dlsym(RTLD_NEXT, name))(args...);
  if (before_return) (*std::exchange(before_return, nullptr))();
  return status;
}

}  // namespace

extern "C" void run_before_next_return(std::function<void()>* action) { before_return = action; }

hipError_t hipDeviceSynchronize() { return forward(__func__); }
hipError_t hipStreamSynchronize(hipStream_t stream) { return forward(__func__, stream); }
hipError_t hipEventSynchronize(hipEvent_t event) { return forward(__func__, event); }
hipError_t hipFree(void* ptr) { return forward(__func__, ptr); }
hipError_t hipMemcpy(void* dst, const void* src, size_t sizeBytes, hipMemcpyKind kind) {
  return forward(__func__, dst, src, sizeBytes, kind);
}
hipError_t hipMemsetAsync(void* dst, int value, size_t sizeBytes, hipStream_t stream) {
  return forward(__func__, dst, value, sizeBytes, stream);
}
