// Shared by every part: HSA headers, settings, agents and pools.
#pragma once
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ext_image.h>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <vector>

// Types that the ROCm 5.2 headers lack, so that one build serves old and new HIP runtimes.
#if HSA_AMD_INTERFACE_VERSION_MINOR == 0
struct hsa_amd_vmem_alloc_handle_t {
  uint64_t handle;
};
struct hsa_amd_memory_access_desc_t {
  hsa_access_permission_t permissions;
  hsa_agent_t agent_handle;
};
using hsa_amd_memory_type_t = int;
using hsa_amd_sdma_engine_id_t = int;
#endif

namespace softhsa {

inline constexpr size_t kPage = 4096;
inline constexpr size_t kHugePage = 2 << 20;
inline constexpr hsa_status_t kOk = HSA_STATUS_SUCCESS;
inline constexpr hsa_status_t kInvalid = HSA_STATUS_ERROR_INVALID_ARGUMENT;
inline constexpr hsa_status_t kNoMemory = HSA_STATUS_ERROR_OUT_OF_RESOURCES;

constexpr size_t round_up(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

inline std::byte* as_bytes(const void* pointer) {
  return static_cast<std::byte*>(const_cast<void*>(pointer));
}

// Read once from SOFTHSA_* environment variables; docs/internals/cpu-device.md lists them.
struct Settings {
  unsigned devices;
  std::string target;
  size_t vram_bytes;
  size_t guard_bytes;
  unsigned delay_us;
  bool packed;
  bool large_bar;
  bool hmm;
  bool pin_alias;
  bool trace;
};
const Settings& settings();

struct Agent;

struct Pool {
  Agent* owner;
  hsa_amd_segment_t segment;
  uint32_t flags;
};

struct Agent {
  uint32_t node;  // 0 is the CPU
  size_t capacity;
  size_t used = 0;  // guarded by the lock in arena.cpp
  std::vector<Pool> pools;
  bool is_gpu() const { return node != 0; }
};
Agent& cpu_agent();

// Every HSA handle is the address of the object behind it.
template <class Object, class Handle>
Object& object_of(Handle handle) {
  return *reinterpret_cast<Object*>(handle.handle);
}
template <class Handle>
Handle handle_of(const void* object) {
  return Handle{reinterpret_cast<uint64_t>(object)};
}

// Answers a get_info query. T is spelled out at each call because its width is the ABI.
template <class T>
hsa_status_t answer(void* out, const std::type_identity_t<T>& value) {
  std::memcpy(out, &value, sizeof value);
  return kOk;
}

// Worker threads outlive static destructors, so shared state is never destroyed.
template <class T>
T& immortal() {
  static T& instance = *new T;
  return instance;
}

// Pitched memory, in bytes.
struct Pitched {
  std::byte* base;
  size_t row_pitch;
  size_t slice_pitch;
  Pitched at(size_t x, size_t y, size_t z) const {
    return {base + x + y * row_pitch + z * slice_pitch, row_pitch, slice_pitch};
  }
};
void copy_box(Pitched to, Pitched from, size_t row_bytes, size_t rows, size_t slices);

uint64_t now_ns();
hsa_status_t unsupported(const char* what, unsigned detail);
[[noreturn]] void die(const std::string& why);

}  // namespace softhsa
