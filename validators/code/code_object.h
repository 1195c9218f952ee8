#pragma once
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

#include "base/function_ref.h"
#include "validators/code/formats/kernel_metadata.h"
#include "validators/code/formats/metadata_notes.h"

namespace hipcheck {

// The kernel metadata of one fat binary or module. If it cannot be read, it describes no kernel and
// the summary gets a remark.
class CodeObject {
 public:
  // Copies the metadata from the bytes that `image` returns. MalformedInput from `image` is caught.
  explicit CodeObject(FunctionRef<std::string_view()> image);
  static std::shared_ptr<CodeObject> from_memory(uint64_t image);
  static std::shared_ptr<CodeObject> from_file(const char* path);

  std::optional<KernelLayout> layout_of(std::string_view name);
  bool has_other_targets() const { return notes_.has_other_targets; }

 private:
  void give_up(const char* reason);

  std::mutex lock_;
  MetadataNotes notes_;
  std::optional<KernelMetadata> metadata_;
};

}  // namespace hipcheck
