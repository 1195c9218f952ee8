// The structs of kernel launches, the same in all versions that have them.
#pragma once
#include <array>

#include "intercept/abi/basics.h"
#include "validators/code/launch.h"

namespace hipcheck::hip {

using Arguments = const void* const*;

// The `extra` form of arguments. The runtime accepts no other order.
struct LaunchExtra {
  static constexpr uint64_t kBufferTag = 1;
  static constexpr uint64_t kSizeTag = 2;
  uint64_t buffer_tag;
  const char* buffer;
  uint64_t size_tag;
  const uint64_t* size;
};

struct LaunchParams {
  Address function;
  Dim3 grid;
  Dim3 block;
  Arguments arguments;
  uint64_t shared_bytes;
  Handle stream;
};

struct FunctionLaunchParams {
  Handle function;
  Dim3 grid;
  Dim3 block;
  uint32_t shared_bytes;
  Handle stream;
  Arguments arguments;
};

struct KernelNodeParams {
  Dim3 block;
  const LaunchExtra* extra;
  Address function;
  Dim3 grid;
  Arguments arguments;
  uint32_t shared_bytes;
};

// How hipLaunchConfig_t (64-bit size) and HIP_LAUNCH_CONFIG (32-bit) begin.
template <class Size>
struct LaunchConfig {
  Dim3 grid;
  Dim3 block;
  Size shared_bytes;
  Handle stream;
};

struct FuncAttributes {
  std::array<uint64_t, 3> before;
  int max_dynamic_shared_bytes;
  int max_block_threads;
  std::array<uint64_t, 2> between;
  uint64_t shared_bytes;
};

// hipFunction_attribute
inline constexpr int kFuncMaxThreads = 0;
inline constexpr int kFuncSharedBytes = 1;

struct FatBinaryWrapper {
  // Later packages use another magic number for code in a separate archive.
  static constexpr uint32_t kMagic = 0x48495046;
  uint32_t magic;
  uint32_t version;
  Address image;
};

}  // namespace hipcheck::hip
