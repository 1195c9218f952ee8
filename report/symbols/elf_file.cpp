#include "report/symbols/elf_file.h"

#include <unistd.h>

#include <ranges>

#include "base/keep_reachable.h"

namespace hipcheck {

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  // Most candidate debug files do not exist, so avoid the cost of an exception.
  if (access(path.c_str(), R_OK) != 0 || !libdw()) return nullptr;
  try {
    return std::unique_ptr<ElfFile>(new ElfFile(path));
  } catch (const MalformedInput&) {
    return nullptr;
  }
}

ElfFile::ElfFile(std::string path)
    : path_(std::move(path)), file_(path_), image_(file_.bytes()), build_id_(image_.build_id()) {
  if (const auto link = image_.section(".gnu_debuglink"))
    debug_link_ = image_.text_at(link->sh_offset);

  // libdw learns from the descriptor where to look for split and shared debug files.
  const Descriptor opened(path_, O_RDONLY);
  elf_ = libdw()->elf_begin(opened.fd(), ELF_C_READ_MMAP, nullptr);
  if (!elf_) return;
  dwarf_ = libdw()->dwarf_begin_elf(elf_, DWARF_C_READ, nullptr);
  libdw()->elf_cntl(elf_, ELF_C_FDREAD);
  keep_reachable(elf_);
  keep_reachable(dwarf_);
}

ElfFile::~ElfFile() {
  libdw()->dwarf_end(dwarf_);
  libdw()->elf_end(elf_);
}

// Collects symbols one region at a time instead of sorting them: a pass over a million symbols
// takes a few milliseconds, and a sort a hundred times as long.
std::string_view ElfFile::function_symbol(uint64_t address) {
  constexpr uint64_t kRegionBytes = uint64_t{1} << 20;
  const uint64_t start = address / kRegionBytes * kRegionBytes;
  const auto [region, is_new] = functions_by_region_.try_emplace(start);
  std::vector<Function>& functions = region->second;
  const auto add_if_in_region = [&](const Elf64_Sym& symbol, uint64_t name) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value < start + kRegionBytes &&
        symbol.st_value + symbol.st_size > start) {
      functions.push_back({{symbol.st_value, symbol.st_size}, name});
    }
  };
  try {
    if (is_new) image_.for_each_symbol(add_if_in_region);
    // Search backwards to prefer global symbols, which follow local ones in the table.
    for (const Function& function : functions | std::views::reverse) {
      if (function.contains(address)) return image_.text_at(function.name);
    }
    return {};
  } catch (const MalformedInput&) {
    return {};
  }
}

}  // namespace hipcheck
