#include "validators/checks/leaks/caching_allocators.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <string_view>

#include "base/process/modules.h"
#include "report/live/run.h"

namespace hipcheck {
namespace {

struct CachingAllocator {
  std::string_view owner;
  std::array<std::string_view, 3> paths;  // substrings of its libraries' paths
  std::string_view remedy;
  const char* variable = nullptr;  // set to `value` to turn caching off
  std::string_view value;
};

constexpr CachingAllocator kAllocators[] = {
    {"PyTorch", {"libc10_hip.so"}, "set", "PYTORCH_NO_HIP_MEMORY_CACHING", "1"},
    {"XLA",
     {"xla_rocm_plugin", "xla_extension", "libjax_common"},
     "set",
     "XLA_PYTHON_CLIENT_ALLOCATOR",
     "platform"},
    {"CuPy", {"/cupy/cuda/memory."}, "call cupy.cuda.set_allocator(None)"},
};

bool is_loaded(std::string_view part) {
  return !part.empty() && find_module([&](const Module& module) {
    return std::string_view(module.loader_name()).find(part) != std::string_view::npos;
  });
}

}  // namespace

void remark_on_caching_allocators() {
  for (const CachingAllocator& allocator : kAllocators) {
    const char* value = allocator.variable ? std::getenv(allocator.variable) : nullptr;
    if ((value && value == allocator.value) || std::ranges::none_of(allocator.paths, is_loaded)) {
      continue;
    }
    add_remark(fmt::format(
        "{}'s caching allocator hides the bounds and lifetimes of its blocks; to turn it off, {}{}",
        allocator.owner, allocator.remedy,
        allocator.variable ? fmt::format(" {}={}", allocator.variable, allocator.value) : ""));
  }
}

}  // namespace hipcheck
