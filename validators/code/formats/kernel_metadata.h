// What a code object's metadata says about its kernels.
#pragma once
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace hipcheck {

inline constexpr uint32_t kMaxKernelArguments = 1 << 16;
inline constexpr uint32_t kMaxArgumentBytes = 1 << 20;  // of all a kernel's arguments

struct KernelParameter {
  uint32_t offset = 0;
  uint32_t size = 0;
  bool is_pointer = false;
  bool read_only = false;  // false means unknown, not that it is written
  std::string name;        // most compilers leave it out

  auto operator<=>(const KernelParameter&) const = default;
};

struct KernelLayout {
  std::vector<KernelParameter> parameters;  // without the hidden ones that the runtime fills
  uint32_t max_block_threads = 0;           // 0 if not stated
  uint32_t static_shared_bytes = 0;

  auto operator<=>(const KernelLayout&) const = default;
};

// Indexes the kernels by name on construction, and decodes each on demand. Both steps throw
// MalformedInput.
class KernelMetadata {
 public:
  // `documents` must outlive this.
  explicit KernelMetadata(std::string_view documents);

  std::optional<KernelLayout> layout_of(std::string_view name) const;
  std::vector<std::string_view> names() const;

 private:
  std::unordered_map<std::string_view, std::string_view> entries_;
};

}  // namespace hipcheck
