// Clang's compressed offload bundles, versions 1 to 3.
#pragma once
#include <cstdint>
#include <memory>
#include <string_view>

namespace hipcheck {

inline constexpr uint64_t kMaxExpandedBytes = uint64_t{4} << 30;
inline constexpr uint64_t kMaxExpansion = 2048;  // times the compressed size

struct ExpandedBundle {
  std::unique_ptr<char[]> bytes;
  uint64_t size;

  std::string_view view() const { return {bytes.get(), size}; }
};

bool is_compressed_bundle(std::string_view image);

// `image` may extend past the bundle's end. Calls dlopen for zlib or zstd, so hold no lock that a
// library's constructor might need. Throws MalformedInput.
ExpandedBundle expand_bundle(std::string_view image);

}  // namespace hipcheck
