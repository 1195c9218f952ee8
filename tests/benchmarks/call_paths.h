// Reaches an operation by one of many call paths, chosen at random.
#pragma once
#include <array>
#include <cstdint>

namespace benchmark {

struct Work;
using Operation = void (*)(Work& work, uint32_t random);

// Every frame has the same size, so that only return addresses tell the paths apart. The innermost
// `kForks` frames are each one of two functions.
template <int kFrames, int kForks, int kVariant = 0>
[[gnu::noinline]] void descend(Operation operation, Work& work, uint32_t random) {
  if constexpr (kFrames == 1) {
    operation(work, random);
  } else if constexpr (kFrames - 1 > kForks) {
    descend<kFrames - 1, kForks>(operation, work, random);
  } else {
    static constexpr std::array kNext{descend<kFrames - 1, kForks, 0>,
                                      descend<kFrames - 1, kForks, 1>};
    kNext[random >> (33 - kFrames) & 1](operation, work, random);
  }
  asm volatile("" : : "i"(kVariant));  // neither a tail call nor the same code as its twin
}

using Descent = void (*)(Operation, Work&, uint32_t);

// With the operation and the timing loop, 16 frames on 64 paths.
inline constexpr Descent kUsualPaths = descend<14, 6>;
inline constexpr Descent kManyPaths = descend<14, 12>;

}  // namespace benchmark
