#include "validators/host/process/global_symbols.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "report/symbols/names.h"
#include "validators/host/process/process_memory.h"

namespace hipcheck {
namespace {

using Variable = GlobalSymbols::Variable;

constinit std::atomic<const GlobalSymbols*> newest{nullptr};

template <class T>
std::vector<T> read_array(const InputFile& file, uint64_t offset, uint64_t count) {
  std::vector<T> items(count);
  items.resize(file.read(offset, items.data(), count * sizeof(T)) / sizeof(T));
  return items;
}

std::string read_text(const InputFile& file, uint64_t offset, size_t longest) {
  std::string text(longest, '\0');
  file.read(offset, text.data(), longest);
  text.resize(std::strlen(text.c_str()));
  return text;
}

// Other sections may be linker sets, whose variables are meant to be read as one array.
bool holds_separate_variables(std::string_view section) {
  constexpr std::array<std::string_view, 7> kOrdinary = {
      ".data", ".bss", ".rodata", ".data.rel.ro", ".ldata", ".lbss", ".lrodata"};
  return std::find(kOrdinary.begin(), kOrdinary.end(), section) != kOrdinary.end();
}

// With size 0 for a label: a name for an address, such as the start of embedded data.
std::vector<Variable> read_symbols(const InputFile& file, const Elf64_Ehdr& header,
                                   uintptr_t bias) {
  const auto sections = read_array<Elf64_Shdr>(file, header.e_shoff, header.e_shnum);
  if (header.e_shstrndx >= sections.size()) return {};
  std::vector<bool> ordinary;
  for (const Elf64_Shdr& section : sections) {
    const uint64_t name = sections[header.e_shstrndx].sh_offset + section.sh_name;
    ordinary.push_back((section.sh_flags & SHF_ALLOC) &&
                       holds_separate_variables(read_text(file, name, 16)));
  }
  std::vector<Variable> symbols;
  for (const Elf64_Shdr& table : sections) {
    if (table.sh_type != SHT_SYMTAB && table.sh_type != SHT_DYNSYM) continue;
    if (table.sh_link >= sections.size()) continue;
    constexpr uint64_t kBatch = 4096;
    const uint64_t count = table.sh_size / sizeof(Elf64_Sym);
    for (uint64_t done = 0; done < count; done += kBatch) {
      const auto batch = read_array<Elf64_Sym>(file, table.sh_offset + done * sizeof(Elf64_Sym),
                                               std::min(kBatch, count - done));
      if (batch.empty()) break;
      for (const Elf64_Sym& symbol : batch) {
        if (symbol.st_shndx >= sections.size() || !ordinary[symbol.st_shndx]) continue;
        if (ELF64_ST_TYPE(symbol.st_info) == STT_SECTION) continue;
        symbols.push_back({{bias + symbol.st_value, symbol.st_size},
                           sections[table.sh_link].sh_offset + symbol.st_name});
      }
    }
  }
  return symbols;
}

// Aliases and overlapping symbols become one variable. One that starts at a label is dropped,
// since a pointer there may mean something longer.
std::vector<Variable> separate(std::vector<Variable> symbols) {
  std::sort(symbols.begin(), symbols.end(), [](const Variable& a, const Variable& b) {
    return a.base != b.base ? a.base < b.base : a.size > b.size;
  });
  std::vector<Variable> variables;
  for (size_t i = 0; i < symbols.size();) {
    Variable merged = symbols[i];
    bool labelled = merged.size == 0;
    for (++i; i < symbols.size() && merged.contains(symbols[i].base); ++i) {
      merged.size = std::max(merged.size, symbols[i].end() - merged.base);
      labelled |= symbols[i].size == 0;
    }
    if (!labelled) variables.push_back(merged);
  }
  return variables;
}

}  // namespace

GlobalSymbols::GlobalSymbols(const HostModule& module, std::string header)
    : path_(module.path), base_(module.base), header_(std::move(header)) {
  const InputFile file(path_);
  std::string on_disk(header_.size(), '\0');
  file.read(0, on_disk.data(), on_disk.size());
  // The file may have been rebuilt since it was loaded.
  if (on_disk != header_ || !header_.starts_with(ELFMAG)) return;
  Elf64_Ehdr elf;
  std::memcpy(&elf, header_.data(), sizeof elf);
  variables_ = separate(read_symbols(file, elf, module.bias));
}

const GlobalSymbols& GlobalSymbols::of(const HostModule& module) {
  std::string header(module.header_bytes, '\0');
  read_memory(module.base, header.data(), header.size());
  for (const GlobalSymbols* known = newest; known; known = known->older_) {
    if (known->base_ == module.base && known->path_ == module.path && known->header_ == header) {
      return *known;
    }
  }
  auto* added = new GlobalSymbols(module, std::move(header));
  while (!newest.compare_exchange_weak(added->older_, added)) {
  }
  return *added;
}

const Variable* GlobalSymbols::find(uintptr_t address) const {
  const auto after = std::partition_point(variables_.begin(), variables_.end(),
                                          [&](const Variable& v) { return v.base <= address; });
  return after != variables_.begin() && after[-1].contains(address) ? &after[-1] : nullptr;
}

std::string GlobalSymbols::name_of(const Variable& variable) const {
  constexpr size_t kLongestName = 1024;
  return demangled(read_text(InputFile(path_), variable.name_offset, kLongestName));
}

}  // namespace hipcheck
