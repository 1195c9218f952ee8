// Reads host and GPU ELF files, which may be damaged. Any read out of bounds throws MalformedInput.
#pragma once

#include <elf.h>

#include <optional>
#include <string>
#include <vector>

#include "base/byte_reader.h"
#include "base/function_ref.h"

namespace hipcheck {

class ElfImage {
 public:
  explicit ElfImage(std::string_view bytes);

  const Elf64_Ehdr& header() const { return header_; }
  std::vector<Elf64_Phdr> segments() const;
  std::vector<Elf64_Shdr> sections() const;
  std::optional<Elf64_Shdr> section(std::string_view name) const;

  std::string_view name_of(const Elf64_Shdr& section) const;
  std::string_view contents(const Elf64_Shdr& section) const;
  std::string_view contents(const Elf64_Phdr& segment) const;
  std::string build_id() const;

  // Calls `visit(symbol, name_offset)` for each symbol of .symtab, or else of .dynsym. Pass the
  // offset to text_at to get the name.
  template <class Visit>
  void for_each_symbol(const Visit& visit) const {
    auto table = section(".symtab");
    if (!table) table = section(".dynsym");
    if (!table) return;
    const uint64_t names = section_at(table->sh_link).sh_offset;
    for (ByteReader symbols(contents(*table)); symbols.rest().size() >= sizeof(Elf64_Sym);) {
      const auto symbol = symbols.read<Elf64_Sym>();
      visit(symbol, names + symbol.st_name);
    }
  }

  std::string_view text_at(uint64_t offset) const;

 private:
  Elf64_Shdr section_at(uint64_t index) const;

  std::string_view bytes_;
  Elf64_Ehdr header_;
};

struct ElfNote {
  std::string_view owner;  // with its terminating zero
  uint32_t type;
  std::string_view contents;
};

// `notes` is the contents of one note segment or section.
void for_each_note(std::string_view notes, uint64_t alignment,
                   FunctionRef<void(const ElfNote&)> visit);

// The build id in hexadecimal, or empty if `notes` has none.
std::string build_id_in(std::string_view notes, uint64_t alignment);

}  // namespace hipcheck
