#include "validators/code/code_object.h"

#include "base/byte_reader.h"
#include "base/process/memory_map.h"
#include "report/live/run.h"

namespace hipcheck {
namespace {

// HIP's module loaders take no length, so an image extends to the end of readable memory.
std::string_view readable_from(uint64_t image) {
  uint64_t end = image;
  for_each_mapping([&](const MemoryMapping& mapping) {
    if (mapping.contains(end) && mapping.readable) end = mapping.base + mapping.size;
    return mapping.base + mapping.size <= end;
  });
  return {reinterpret_cast<const char*>(image), end - image};
}

}  // namespace

CodeObject::CodeObject(FunctionRef<std::string_view()> image) {
  try {
    notes_ = find_metadata_notes(image());
  } catch (const MalformedInput& error) {
    give_up(error.what());
  }
}

std::shared_ptr<CodeObject> CodeObject::from_memory(uint64_t image) {
  return std::make_shared<CodeObject>([&] { return readable_from(image); });
}

std::shared_ptr<CodeObject> CodeObject::from_file(const char* path) {
  const MappedFile file(path);
  return std::make_shared<CodeObject>([&] {
    if (file.problem()) throw MalformedInput("its file cannot be opened");
    return file.bytes();
  });
}

std::optional<KernelLayout> CodeObject::layout_of(std::string_view name) {
  const std::lock_guard hold(lock_);
  try {
    if (!metadata_) metadata_.emplace(notes_.documents);
    return metadata_->layout_of(name);
  } catch (const MalformedInput& error) {
    give_up(error.what());
    return std::nullopt;
  }
}

void CodeObject::give_up(const char* reason) {
  metadata_.emplace(std::string_view());
  add_remark(std::string("kernel arguments were not checked for a code object, because ") + reason);
}

}  // namespace hipcheck
