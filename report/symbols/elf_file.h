#pragma once
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/symbols/libdw.h"

namespace hipcheck {

// A mapped ELF file. It holds no descriptor.
class ElfFile {
 public:
  // Null if it cannot be read or is not ELF.
  static std::unique_ptr<ElfFile> open(const std::string& path);
  ElfFile(const ElfFile&) = delete;
  ElfFile& operator=(const ElfFile&) = delete;
  ~ElfFile();

  const std::string& path() const { return path_; }
  uint64_t bytes() const { return bytes_; }
  std::string build_id() const;
  // The name of the file that its debug information was moved to, if any.
  std::string debug_link() const;
  // Null without debug information.
  Dwarf* dwarf() const { return dwarf_; }
  // The mangled name of the function at `address`, or null.
  const char* function_symbol(uint64_t address);

 private:
  struct Section {
    const Elf64_Shdr* header = nullptr;
    std::span<const std::byte> bytes;
  };

  ElfFile(std::string path, Elf* elf, uint64_t bytes);
  Section section(std::string_view name) const;

  std::string path_;
  Elf* elf_;
  Dwarf* dwarf_;
  uint64_t bytes_;
  Section symbols_;
  std::map<uint64_t, std::vector<const Elf64_Sym*>> functions_by_region_;
};

}  // namespace hipcheck
