// Builds real stacks out of every shape of frame that compilers and the kernel make.
#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "base/function_ref.h"

namespace hipcheck::test {

enum class Frame : uint8_t {
  kSmall,
  kSameSizeAsSmall,
  kLarge,
  kAlloca,
  kRealigned,
  kRealignedWithAlloca,
  kClobbersFramePointer,
  kSignalHandler,
  kSignalHandlerOnOwnStack,
  kCoroutine,
};
inline constexpr int kFrameShapes = static_cast<int>(Frame::kCoroutine) + 1;

struct Step {
  Frame frame;
  uint16_t alloca_bytes = 0;
};

// Calls `innermost` below one frame for each step.
void call_through(std::span<const Step> steps, FunctionRef<void()> innermost);

using Frames = std::vector<uintptr_t>;

struct Stacks {
  Frames captured;
  Frames by_libgcc;
};

// The caller's stack, found both ways.
Stacks stacks_here();

// The caller's stack by hipcheck alone, for where libgcc would crash or deadlock.
uint32_t capture_here();

}  // namespace hipcheck::test
