// The answers that programs and hipcheck need from one idle GPU.
#include <hip/hip_runtime_api.h>

#include <climits>

namespace {

struct LaunchShape {
  dim3 grid;
  dim3 block;
  size_t shared_bytes = 0;
  hipStream_t stream = nullptr;
};
constinit thread_local LaunchShape pushed_shape;

template <class T>
hipError_t answer(T* result, T value) {
  *result = value;
  return hipSuccess;
}

constexpr int kMostThreadsPerBlock = 1024;

}  // namespace

hipError_t hipGetDevice(int* device) { return answer(device, 0); }
hipError_t hipGetDeviceCount(int* count) { return answer(count, 1); }
hipError_t hipRuntimeGetVersion(int* version) { return answer(version, HIP_VERSION); }
hipError_t hipStreamGetFlags(hipStream_t, unsigned* flags) { return answer(flags, 0U); }
hipError_t hipStreamIsCapturing(hipStream_t, hipStreamCaptureStatus* status) {
  return answer(status, hipStreamCaptureStatusNone);
}
const char* hipGetErrorName(hipError_t) { return "hipError"; }
const char* hipGetErrorString(hipError_t) { return "an error of the do-nothing runtime"; }

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int) {
  return answer(properties, {.name = "do-nothing GPU"});
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int) {
  switch (attribute) {
    case hipDeviceAttributeMaxThreadsPerBlock:
    case hipDeviceAttributeMaxBlockDimX:
    case hipDeviceAttributeMaxBlockDimY:
    case hipDeviceAttributeMaxBlockDimZ:
      return answer(value, kMostThreadsPerBlock);
    case hipDeviceAttributeMaxGridDimX:
    case hipDeviceAttributeMaxGridDimY:
    case hipDeviceAttributeMaxGridDimZ:
    case hipDeviceAttributeMaxPitch:
      return answer(value, INT_MAX);
    case hipDeviceAttributeMaxSharedMemoryPerBlock:
      return answer(value, 1 << 16);
    default:
      return answer(value, 0);
  }
}

hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes,
                                      hipStream_t stream) {
  return answer(&pushed_shape, {grid, block, shared_bytes, stream});
}

hipError_t __hipPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes,
                                     hipStream_t* stream) {
  *grid = pushed_shape.grid;
  *block = pushed_shape.block;
  *shared_bytes = pushed_shape.shared_bytes;
  return answer(stream, pushed_shape.stream);
}
