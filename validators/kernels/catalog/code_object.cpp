#include "validators/kernels/catalog/code_object.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "report/live/run.h"
#include "validators/host/process/process_memory.h"
#include "validators/kernels/code_object/byte_reader.h"

namespace hipcheck {
namespace {

class MappedFile {
 public:
  explicit MappedFile(const char* path) {
    const int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0) return;
    size_ = lseek(file, 0, SEEK_END);
    start_ = mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
  }
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile() {
    if (start_ != MAP_FAILED) munmap(start_, size_);
  }

  std::string_view bytes() const {
    if (start_ == MAP_FAILED) throw UnreadableCodeObject("its file cannot be opened");
    return {static_cast<const char*>(start_), size_};
  }

 private:
  void* start_ = MAP_FAILED;
  size_t size_ = 0;
};

// HIP's loaders take no length, so an image is bounded only by what can be read.
std::string_view readable_from(uint64_t image) {
  uint64_t end = image;
  for_each_mapping([&](const Mapping& mapping) {
    if (mapping.contains(end) && mapping.readable) end = mapping.base + mapping.size;
    return mapping.base + mapping.size <= end;
  });
  return {reinterpret_cast<const char*>(image), end - image};
}

}  // namespace

CodeObject::CodeObject(FunctionRef<std::string_view()> image) {
  try {
    notes_ = find_metadata_notes(image());
  } catch (const UnreadableCodeObject& error) {
    give_up(error.what());
  }
}

std::shared_ptr<CodeObject> CodeObject::from_memory(uint64_t image) {
  return std::make_shared<CodeObject>([&] { return readable_from(image); });
}

std::shared_ptr<CodeObject> CodeObject::from_file(const char* path) {
  const MappedFile file(path);
  return std::make_shared<CodeObject>([&] { return file.bytes(); });
}

std::optional<KernelLayout> CodeObject::layout_of(std::string_view name) {
  const std::lock_guard hold(lock_);
  try {
    if (!metadata_) metadata_.emplace(notes_.documents);
    return metadata_->layout_of(name);
  } catch (const UnreadableCodeObject& error) {
    give_up(error.what());
    return std::nullopt;
  }
}

void CodeObject::give_up(const char* reason) {
  metadata_.emplace(std::string_view());
  add_remark(std::string("kernel arguments were not checked for a code object, because ") + reason);
}

}  // namespace hipcheck
