#include "validators/checks/launches/launch_shape.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/words.h"
#include "validators/geometry/region.h"

namespace hipcheck {
namespace {

// Every AMD GPU allows this much, so the device's limits are queried only for larger launches.
constexpr uint64_t kBlockThreadsEverywhere = 1024;
constexpr uint64_t kSharedBytesEverywhere = 32 << 10;

uint64_t threads_in(Dim3 block) {
  return multiply_add(uint64_t{block.x} * block.y, block.z).value_or(UINT64_MAX);
}

uint64_t longest_side(const LaunchShape& shape) {
  const Dim3 unit = shape.grid_counts_threads ? Dim3{1, 1, 1} : shape.block;
  return std::max({uint64_t{shape.grid.x} * unit.x, uint64_t{shape.grid.y} * unit.y,
                   uint64_t{shape.grid.z} * unit.z});
}

bool is_empty(Dim3 size) { return size.x == 0 || size.y == 0 || size.z == 0; }

std::string dimensions(Dim3 size) {
  return fmt::format("{} x {} x {}", grouped(size.x), grouped(size.y), grouped(size.z));
}

[[gnu::noinline]] void judge_shape(Check& check, const Kernel& kernel, const LaunchShape& shape,
                                   int device) {
  const auto report = [&](FunctionRef<std::string()> fault) {
    check.report(Rule::kLaunchShape, [&](Finding& finding) {
      finding.message = fmt::format("launches {} with {}", text_of(kernel.name), fault());
      finding.details = {
          {"grid", dimensions(shape.grid) + (shape.grid_counts_threads ? " threads" : " blocks")},
          {"block", dimensions(shape.block) + " threads"}};
    });
  };
  const auto limit = [&](DeviceAttribute attribute) -> uint64_t {
    return check.runtime.attribute(device, attribute).value_or(INT32_MAX);
  };
  const uint64_t threads = threads_in(shape.block);
  if (is_empty(shape.grid) || is_empty(shape.block)) {
    return report([] { return "no threads, which the runtime refuses"; });
  }
  if (const uint64_t most = limit(DeviceAttribute::kMaxThreadsPerBlock); threads > most) {
    return report([&] {
      return fmt::format("{} per block; the device allows {}", counted(threads, "thread"),
                         grouped(most));
    });
  }
  if (longest_side(shape) > UINT32_MAX) {
    return report([&] {
      return fmt::format("{} along one side of the grid; the most is {}",
                         counted(longest_side(shape), "thread"), grouped(UINT32_MAX));
    });
  }
  if (kernel.limits.max_block_threads && threads > kernel.limits.max_block_threads) {
    return report([&] {
      return fmt::format("{} per block; it was compiled for {} (__launch_bounds__)",
                         counted(threads, "thread"), grouped(kernel.limits.max_block_threads));
    });
  }
  const uint64_t room = std::max(limit(DeviceAttribute::kMaxSharedBytesPerBlock),
                                 limit(DeviceAttribute::kMaxSharedBytesPerMultiprocessor));
  const uint64_t fixed = kernel.limits.static_shared_bytes;
  if (!fits(fixed, shape.shared_bytes, room)) {
    report([&] {
      return fmt::format("{} dynamic + {} static bytes of shared memory; the device has {}",
                         grouped(shape.shared_bytes), grouped(fixed), grouped(room));
    });
  }
}

}  // namespace

void check_launch_shape(Check& check, const Kernel& kernel, const LaunchShape& shape, int device) {
  const uint64_t most_threads =
      kernel.limits.max_block_threads ? kernel.limits.max_block_threads : kBlockThreadsEverywhere;
  if (threads_in(shape.block) - 1 >= most_threads || is_empty(shape.grid) ||
      longest_side(shape) > UINT32_MAX ||
      !fits(kernel.limits.static_shared_bytes, shape.shared_bytes, kSharedBytesEverywhere))
      [[unlikely]] {
    judge_shape(check, kernel, shape, device);
  }
}

}  // namespace hipcheck
