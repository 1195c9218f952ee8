#include "report/symbols/elf_file.h"

#include <sys/stat.h>

#include <algorithm>
#include <cstring>

#include "report/support/files.h"
#include "report/support/keep_reachable.h"
#include "report/symbols/build_id.h"

namespace hipcheck {

std::unique_ptr<ElfFile> ElfFile::open(const std::string& path) {
  struct stat status{};
  if (!libdw() || stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return nullptr;
  const Descriptor file(path, O_RDONLY);
  Elf* elf = file ? libdw()->elf_begin(file.fd(), ELF_C_READ_MMAP, nullptr) : nullptr;
  return std::unique_ptr<ElfFile>(elf ? new ElfFile(path, elf, status.st_size) : nullptr);
}

// libdw learns from the descriptor where to look for split and shared debug files.
ElfFile::ElfFile(std::string path, Elf* elf, uint64_t bytes)
    : path_(std::move(path)),
      elf_(elf),
      dwarf_(libdw()->dwarf_begin_elf(elf, DWARF_C_READ, nullptr)),
      bytes_(bytes) {
  libdw()->elf_cntl(elf, ELF_C_FDREAD);
  keep_reachable(elf_);
  keep_reachable(dwarf_);
}

ElfFile::~ElfFile() {
  libdw()->dwarf_end(dwarf_);
  libdw()->elf_end(elf_);
}

ElfFile::Section ElfFile::section(std::string_view name) const {
  const Libdw& dw = *libdw();
  size_t names = 0;
  if (dw.elf_getshdrstrndx(elf_, &names) != 0) return {};
  for (Elf_Scn* next = nullptr; (next = dw.elf_nextscn(elf_, next));) {
    const Elf64_Shdr* header = dw.elf64_getshdr(next);
    const char* its_name = header ? dw.elf_strptr(elf_, names, header->sh_name) : nullptr;
    if (!its_name || its_name != name) continue;
    const Elf_Data* data = dw.elf_getdata(next, nullptr);
    if (!data || !data->d_buf) break;
    return {header, {static_cast<const std::byte*>(data->d_buf), data->d_size}};
  }
  return {};
}

std::string ElfFile::build_id() const {
  return build_id_text(find_build_id(section(".note.gnu.build-id").bytes, 4));
}

std::string ElfFile::debug_link() const {
  const std::span<const std::byte> link = section(".gnu_debuglink").bytes;
  const auto* name = reinterpret_cast<const char*>(link.data());
  return link.empty() ? "" : std::string(name, strnlen(name, link.size()));
}

// One pass over a million symbols takes a few milliseconds, and sorting them a hundred times that.
const char* ElfFile::function_symbol(uint64_t address) {
  constexpr uint64_t kRegionBytes = uint64_t{1} << 20;
  if (!symbols_.header) symbols_ = section(".symtab");
  if (!symbols_.header) symbols_ = section(".dynsym");
  const uint64_t start = address / kRegionBytes * kRegionBytes;
  const auto [region, is_new] = functions_by_region_.try_emplace(start);
  if (is_new) {
    const auto* first = reinterpret_cast<const Elf64_Sym*>(symbols_.bytes.data());
    for (const Elf64_Sym& symbol : std::span(first, symbols_.bytes.size() / sizeof(Elf64_Sym))) {
      if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_value < start + kRegionBytes &&
          symbol.st_value + symbol.st_size > start) {
        region->second.push_back(&symbol);
      }
    }
  }
  // From the end, because global names follow local ones.
  const auto found = std::find_if(
      region->second.rbegin(), region->second.rend(),
      [&](const Elf64_Sym* symbol) { return address - symbol->st_value < symbol->st_size; });
  if (found == region->second.rend()) return nullptr;
  return libdw()->elf_strptr(elf_, symbols_.header->sh_link, (*found)->st_name);
}

}  // namespace hipcheck
