// One kernel body for the GPU and for softhsa:
//
//   SOFTHSA_KERNEL(scale, float* data, int n) {
//     int i = blockIdx.x * blockDim.x + threadIdx.x;
//     if (i < n) data[i] *= 2;
//   }
//
// The device pass makes an ordinary __global__ function of it. The host pass makes the launch
// stub and a CPU twin. Work-items run one after another, so the body cannot use __syncthreads,
// __shared__ or __device__-only functions. Without softhsa in the process the twin is dead code.
#pragma once
#include <dlfcn.h>
#include <hip/hip_runtime.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "tests/device/dispatch.h"

#ifdef __HIP_DEVICE_COMPILE__

#define SOFTHSA_KERNEL(name, ...) __global__ void name(__VA_ARGS__)
#define SOFTHSA_DEVICE_VAR(variable) (variable)

#else

namespace softhsa {

struct Index {
  unsigned x, y, z;
};

// A twin is a member of a class derived from this one, so these names hide HIP's own.
struct WorkItem {
  static inline thread_local Index threadIdx, blockIdx, blockDim, gridDim;
  static inline thread_local const SofthsaDispatch* dispatch;
};

template <class T>
T argument(const SofthsaDispatch& d, size_t index) {
  T value;
  std::memcpy(&value, d.kernarg + d.arg_offset[index], sizeof value);
  return value;
}

template <class Step>
void for_each_index(Index& index, Index count, Step step) {
  for (index.z = 0; index.z < count.z; ++index.z)
    for (index.y = 0; index.y < count.y; ++index.y)
      for (index.x = 0; index.x < count.x; ++index.x) step();
}

template <class... Args, size_t... I>
void run_grid(void (*body)(Args...), const SofthsaDispatch& d, std::index_sequence<I...>) {
  auto blocks = [&](int axis) { return (d.grid[axis] + d.block[axis] - 1) / d.block[axis]; };
  WorkItem::dispatch = &d;
  WorkItem::blockDim = {d.block[0], d.block[1], d.block[2]};
  WorkItem::gridDim = {blocks(0), blocks(1), blocks(2)};
  for_each_index(WorkItem::blockIdx, WorkItem::gridDim, [&] {
    for_each_index(WorkItem::threadIdx, WorkItem::blockDim, [&] { body(argument<Args>(d, I)...); });
  });
}

template <class... Args>
void run_grid(void (*body)(Args...), const SofthsaDispatch& d) {
  run_grid(body, d, std::index_sequence_for<Args...>{});
}

inline bool register_twin(const char* name, SofthsaTwin twin) {
  void* entry = dlsym(RTLD_DEFAULT, "softhsa_register_twin");
  if (entry) reinterpret_cast<decltype(&softhsa_register_twin)>(entry)(name, twin);
  return entry != nullptr;
}

inline void* device_variable(const char* name) {
  if (void* address = WorkItem::dispatch->variable(WorkItem::dispatch, name)) return address;
  std::fprintf(stderr, "softhsa: the code object has no variable named %s\n", name);
  std::abort();
}

}  // namespace softhsa

#define SOFTHSA_KERNEL(name, ...)                                                           \
  __global__ void name(__VA_ARGS__) {}                                                      \
  struct name##_twin : ::softhsa::WorkItem {                                                \
    static void body(__VA_ARGS__);                                                          \
  };                                                                                        \
  static const bool name##_registered = ::softhsa::register_twin(                           \
      #name, [](const SofthsaDispatch* d) { ::softhsa::run_grid(name##_twin::body, *d); }); \
  void name##_twin::body(__VA_ARGS__)

// Host code sees only the host shadow of a __device__ variable. This finds the real one.
#define SOFTHSA_DEVICE_VAR(variable) \
  (*static_cast<decltype(&variable)>(::softhsa::device_variable(#variable)))

#endif
