#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/address_range.h"
#include "base/files.h"
#include "base/process/elf_image.h"
#include "report/symbols/libdw.h"

namespace hipcheck {

// A program, a library or a debug file, as the symboliser needs it. It holds no descriptor.
class ElfFile {
 public:
  // Null if it cannot be read or is not ELF.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  const std::string& path() const { return path_; }
  uint64_t bytes() const { return file_.bytes().size(); }
  const std::string& build_id() const { return build_id_; }
  // The name of the file that its debug information was moved to, if any.
  const std::string& debug_link() const { return debug_link_; }
  // Null without debug information.
  Dwarf* dwarf() const { return dwarf_; }

  // The mangled name of the function at `address`, or nothing.
  std::string_view function_symbol(uint64_t address);

 private:
  struct Function : AddressRange {
    uint64_t name;
  };

  explicit ElfFile(std::string path);

  std::string path_;
  MappedFile file_;
  ElfImage image_;
  std::string build_id_;
  std::string debug_link_;
  Elf* elf_ = nullptr;
  Dwarf* dwarf_ = nullptr;
  std::map<uint64_t, std::vector<Function>> functions_by_region_;
};

}  // namespace hipcheck
