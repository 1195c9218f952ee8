#include "validators/host/global_symbols.h"

#include <elf.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>

#include "base/files.h"
#include "base/process/elf_image.h"
#include "report/symbols/names.h"

namespace hipcheck {
namespace {

using Variable = GlobalSymbols::Variable;

constinit std::atomic<const GlobalSymbols*> newest{nullptr};

// Its segments and its build id tell one build of a file from another.
std::string identity_of(std::span<const Elf64_Phdr> segments, const std::string& build_id) {
  return std::string(reinterpret_cast<const char*>(segments.data()), segments.size_bytes()) +
         build_id;
}

// Other sections may be linker sets, whose variables are meant to be read as one array.
bool holds_separate_variables(std::string_view section) {
  constexpr std::array<std::string_view, 7> kOrdinary = {
      ".data", ".bss", ".rodata", ".data.rel.ro", ".ldata", ".lbss", ".lrodata"};
  return std::find(kOrdinary.begin(), kOrdinary.end(), section) != kOrdinary.end();
}

// Labels, such as the start of embedded data, are included with size 0.
std::vector<Variable> read_symbols(const ElfImage& image, uintptr_t bias) {
  std::vector<bool> ordinary;
  for (const Elf64_Shdr& section : image.sections()) {
    ordinary.push_back((section.sh_flags & SHF_ALLOC) &&
                       holds_separate_variables(image.name_of(section)));
  }
  std::vector<Variable> symbols;
  image.for_each_symbol([&](const Elf64_Sym& symbol, uint64_t name) {
    if (symbol.st_shndx < ordinary.size() && ordinary[symbol.st_shndx] &&
        ELF64_ST_TYPE(symbol.st_info) != STT_SECTION) {
      symbols.push_back({{bias + symbol.st_value, symbol.st_size}, name});
    }
  });
  return symbols;
}

// Merges aliases and overlapping symbols. A variable that contains a label is dropped, because a
// pointer to the label may refer to something longer.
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

GlobalSymbols::GlobalSymbols(const Module& module, std::string identity)
    : path_(module.is_executable() ? "/proc/thread-self/exe" : module.loader_name()),
      base_(module.base),
      identity_(std::move(identity)) {
  try {
    const MappedFile file(path_);
    const ElfImage image(file.bytes());
    // The file may have been rebuilt since it was loaded.
    if (identity_of(image.segments(), image.build_id()) != identity_) return;
    variables_ = separate(read_symbols(image, module.bias()));
  } catch (const MalformedInput&) {
    return;  // its variables are bounded only by its mappings
  }
}

const GlobalSymbols& GlobalSymbols::of(const Module& module) {
  std::string identity = identity_of(module.segments(), module.build_id());
  for (const GlobalSymbols* known = newest; known; known = known->older_) {
    if (known->base_ == module.base && known->identity_ == identity) return *known;
  }
  auto* added = new GlobalSymbols(module, std::move(identity));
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
  try {
    return demangled(std::string(ElfImage(MappedFile(path_).bytes()).text_at(variable.name)));
  } catch (const MalformedInput&) {
    return "?";
  }
}

}  // namespace hipcheck
