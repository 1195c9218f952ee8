#pragma once
#include <array>
#include <optional>
#include <string_view>

#include "intercept/runtime/entry_point_table.h"
#include "report/log/records.h"
#include "validators/checks/memory/host_release.h"

namespace hipcheck {

// The macros of hipcheck.h, in the order of their requests.
#define HIPCHECK_ANNOTATIONS(X) \
  X(HIPCHECK_POOL_CREATE)       \
  X(HIPCHECK_POOL_DESTROY)      \
  X(HIPCHECK_POOL_ALLOC)        \
  X(HIPCHECK_POOL_FREE)         \
  X(HIPCHECK_MARK_READ_ONLY)    \
  X(HIPCHECK_MARK_WRITABLE) X(HIPCHECK_NAME_BUFFER) X(HIPCHECK_IGNORE_LEAK) X(HIPCHECK_CHECK_LEAKS)

// NOLINTBEGIN(readability-identifier-naming): the symbols' own names
enum class Api : ApiId {
  kLastHostFunction = host_api(HostRelease::kUnmap),
#define HIPCHECK_ENUMERATOR(symbol, ...) symbol,
  HIPCHECK_ANNOTATIONS(HIPCHECK_ENUMERATOR) HIPCHECK_ENTRY_POINTS(HIPCHECK_ENUMERATOR)
#undef HIPCHECK_ENUMERATOR
};
// NOLINTEND(readability-identifier-naming)

// By ApiId.
inline constexpr auto kApiNames = std::to_array<const char*>(
    {"", "free", "realloc", "munmap",
#define HIPCHECK_NAME(symbol, ...) #symbol,
     HIPCHECK_ANNOTATIONS(HIPCHECK_NAME) HIPCHECK_ENTRY_POINTS(HIPCHECK_NAME)
#undef HIPCHECK_NAME
    });

constexpr ApiId id_of(Api api) { return static_cast<ApiId>(api); }

inline constexpr ApiId kFirstHipApi = id_of(Api::HIPCHECK_CHECK_LEAKS) + 1;

constexpr std::optional<Api> api_named(std::string_view name) {
  for (size_t api = kFirstHipApi; api < kApiNames.size(); ++api) {
    if (name == kApiNames[api]) return static_cast<Api>(api);
  }
  return std::nullopt;
}

// An entry point with a C++ name is reported by its C name.
constexpr Api reported_as(Api api) {
  // A function outside any namespace is mangled as _Z, the length of its name, and the name.
  std::string_view name = kApiNames[id_of(api)];
  if (!name.starts_with("_Z")) return api;
  size_t length = 0;
  for (name.remove_prefix(2); name[0] >= '0' && name[0] <= '9'; name.remove_prefix(1)) {
    length = length * 10 + (name[0] - '0');
  }
  return api_named(name.substr(0, length)).value_or(api);
}

// Whether the null stream means the calling thread's own stream.
constexpr bool is_per_thread(Api api) {
  return std::string_view(kApiNames[id_of(api)]).ends_with("_spt");
}

}  // namespace hipcheck
