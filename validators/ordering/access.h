// What work on a stream does to memory.
#pragma once

#include "report/log/records.h"
#include "validators/geometry/region.h"
#include "validators/ordering/vector_clock.h"
#include "validators/registry/registry.h"

namespace hipcheck {

enum class AccessKind : uint8_t {
  kRead,
  kKernelRead,
  kWrite,
  kKernelUnknown,  // a kernel's argument that is not known to be only read
  kAllocate,
  kFree,
};

constexpr bool may_write(AccessKind kind) { return kind >= AccessKind::kWrite; }

constexpr bool is_kernel(AccessKind kind) {
  return kind == AccessKind::kKernelRead || kind == AccessKind::kKernelUnknown;
}

struct AccessRecord {
  Region region;
  Epoch epoch;
  StackId stack;
  ApiId api;
  AccessKind kind;
};

inline bool is_equal(const AccessRecord& a, const AccessRecord& b) {
  return a.kind == b.kind && a.region == b.region;
}

inline bool repeats(const AccessRecord& later, const AccessRecord& earlier) {
  return later.epoch.stream == earlier.epoch.stream && is_equal(later, earlier);
}

// What is needed to restore an access that an equal one has superseded. Tick 0 stands for none.
struct Replaced {
  Epoch epoch;
  StackId stack = 0;
  uint32_t api = 0;  // wider than an ApiId, since padding here would slow every copy

  Replaced() = default;
  explicit Replaced(const AccessRecord& access)
      : epoch(access.epoch), stack(access.stack), api(access.api) {}
};

// What one piece of work does to one block. An array's region is in a packed layout of its own.
struct Access {
  Block block;
  Region region;
  AccessKind kind;
  const char* name;           // what the caller knows it as
  mutable Replaced replaced;  // in the history, to be put back if the work is retracted
};

}  // namespace hipcheck
