// Loads AMDGPU code objects (version 3 and later) for their data and symbols. The instructions
// are copied in with everything else but never run.
#include <elf.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

#include "tests/device/kernel.h"
#include "tests/device/memory.h"

namespace softhsa {
namespace {

constexpr uint32_t kMetadataNote = 32;
constexpr uint32_t kRelocAbsolute64 = 3;
constexpr uint32_t kRelocRelative64 = 13;

using Bytes = std::span<const uint8_t>;

struct Symbol {
  std::byte* address;
  uint32_t bytes;
  bool is_kernel;
};

struct Executable {
  std::map<std::string, Symbol> symbols;
  std::vector<std::byte*> images;
};

// A bounds-checked view of an ELF file.
class ElfFile {
 public:
  explicit ElfFile(Bytes bytes) : bytes_(bytes), header_(table<Elf64_Ehdr>(0, sizeof header_)[0]) {
    if (std::memcmp(header_.e_ident, ELFMAG, SELFMAG) != 0 || header_.e_machine != EM_AMDGPU)
      throw std::runtime_error("not an AMDGPU code object");
  }

  Bytes slice(size_t offset, size_t length) const {
    if (offset > bytes_.size() || length > bytes_.size() - offset)
      throw std::runtime_error("code object is cut short");
    return bytes_.subspan(offset, length);
  }

  template <class T>
  std::vector<T> table(size_t offset, size_t length) const {
    const Bytes raw = slice(offset, length);
    std::vector<T> rows(length / sizeof(T));
    std::copy_n(raw.data(), rows.size() * sizeof(T), reinterpret_cast<uint8_t*>(rows.data()));
    return rows;
  }

  auto segments() const {
    return table<Elf64_Phdr>(header_.e_phoff, header_.e_phnum * sizeof(Elf64_Phdr));
  }
  auto sections() const {
    return table<Elf64_Shdr>(header_.e_shoff, header_.e_shnum * sizeof(Elf64_Shdr));
  }

  std::vector<std::pair<std::string, Elf64_Sym>> symbols(const Elf64_Shdr& section) const {
    const Elf64_Shdr strings = sections().at(section.sh_link);
    const std::string_view names(
        reinterpret_cast<const char*>(slice(strings.sh_offset, strings.sh_size).data()),
        strings.sh_size);
    std::vector<std::pair<std::string, Elf64_Sym>> named;
    for (const Elf64_Sym& symbol : table<Elf64_Sym>(section.sh_offset, section.sh_size)) {
      const std::string_view tail = names.substr(symbol.st_name);
      named.emplace_back(tail.substr(0, tail.find('\0')), symbol);
    }
    return named;
  }

 private:
  Bytes bytes_;
  Elf64_Ehdr header_;
};

std::map<std::string, Kernel> read_kernels(const ElfFile& elf) {
  std::map<std::string, Kernel> kernels;
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type != SHT_NOTE) continue;
    for (size_t at = section.sh_offset; at < section.sh_offset + section.sh_size;) {
      const auto note = elf.table<Elf64_Nhdr>(at, sizeof(Elf64_Nhdr))[0];
      const size_t body = at + sizeof note + round_up(note.n_namesz, 4);
      if (note.n_type == kMetadataNote)
        kernels.merge(parse_kernel_metadata(elf.slice(body, note.n_descsz)));
      at = body + round_up(note.n_descsz, 4);
    }
  }
  return kernels;
}

std::span<std::byte> map_segments(const ElfFile& elf, const Agent& agent, Executable& executable) {
  auto segments = elf.segments();
  std::erase_if(segments, [](auto& segment) { return segment.p_type != PT_LOAD; });
  size_t end = 0;
  for (const Elf64_Phdr& s : segments)
    end = std::max(end, s.p_vaddr + std::max(s.p_memsz, s.p_filesz));
  std::byte* base = end ? allocate(agent.pools.front(), end) : nullptr;
  if (!base) throw std::runtime_error("cannot map the code object");
  executable.images.push_back(base);
  for (const Elf64_Phdr& s : segments)
    std::memcpy(base + s.p_vaddr, elf.slice(s.p_offset, s.p_filesz).data(), s.p_filesz);
  return {base, end};
}

void relocate(const ElfFile& elf, const Elf64_Shdr& section, std::span<std::byte> image,
              const Executable& executable) {
  const auto symbols = elf.symbols(elf.sections().at(section.sh_link));
  for (const Elf64_Rela& entry : elf.table<Elf64_Rela>(section.sh_offset, section.sh_size)) {
    std::byte* target = image.data();
    if (ELF64_R_TYPE(entry.r_info) == kRelocAbsolute64) {
      const auto& [name, symbol] = symbols.at(ELF64_R_SYM(entry.r_info));
      if (symbol.st_shndx != SHN_UNDEF)
        target += symbol.st_value;
      else if (executable.symbols.contains(name))
        target = executable.symbols.at(name).address;
      else
        throw std::runtime_error("undefined symbol " + name);
    } else if (ELF64_R_TYPE(entry.r_info) != kRelocRelative64) {
      throw std::runtime_error("unsupported relocation");
    }
    if (entry.r_offset + sizeof target > image.size()) throw std::runtime_error("stray relocation");
    answer<std::byte*>(&image[entry.r_offset], target + entry.r_addend);
  }
}

void load(Executable& executable, const Agent& agent, const ElfFile& elf) {
  auto kernels = read_kernels(elf);
  const auto image = map_segments(elf, agent, executable);
  for (const Elf64_Shdr& section : elf.sections()) {
    if (section.sh_type == SHT_RELA && (section.sh_flags & SHF_ALLOC))
      relocate(elf, section, image, executable);
    if (section.sh_type != SHT_DYNSYM && section.sh_type != SHT_SYMTAB) continue;
    for (const auto& [name, symbol] : elf.symbols(section)) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT || symbol.st_shndx == SHN_UNDEF) continue;
      const Symbol loaded{image.data() + symbol.st_value, uint32_t(symbol.st_size),
                          kernels.contains(name)};
      if (executable.symbols.emplace(name, loaded).second && loaded.is_kernel) {
        kernels[name].executable = &executable;
        add_kernel(uint64_t(loaded.address), kernels[name]);
      }
    }
  }
}

}  // namespace

void* find_variable(const SofthsaDispatch* dispatch, const char* name) {
  const auto& symbols = static_cast<const Executable*>(dispatch->executable)->symbols;
  auto found = symbols.find(name);
  return found == symbols.end() ? nullptr : found->second.address;
}

}  // namespace softhsa

using namespace softhsa;
extern "C" {

hsa_status_t hsa_code_object_reader_create_from_memory(const void* data, size_t bytes,
                                                       hsa_code_object_reader_t* out) {
  if (!data || bytes == 0) return kInvalid;
  *out = handle_of<hsa_code_object_reader_t>(new Bytes(static_cast<const uint8_t*>(data), bytes));
  return kOk;
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t reader) {
  delete &object_of<Bytes>(reader);
  return kOk;
}

hsa_status_t hsa_executable_create_alt(hsa_profile_t, hsa_default_float_rounding_mode_t,
                                       const char*, hsa_executable_t* out) {
  *out = handle_of<hsa_executable_t>(new Executable);
  return kOk;
}

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
  Executable& executable = object_of<Executable>(handle);
  for (const auto& [name, symbol] : executable.symbols)
    if (symbol.is_kernel) remove_kernel(uint64_t(symbol.address));
  for (std::byte* image : executable.images) hsa_amd_memory_pool_free(image);
  delete &executable;
  return kOk;
}

hsa_status_t hsa_executable_agent_global_variable_define(hsa_executable_t executable, hsa_agent_t,
                                                         const char* name, void* address) {
  const Symbol symbol{static_cast<std::byte*>(address), 0, false};
  return object_of<Executable>(executable).symbols.emplace(name, symbol).second
             ? kOk
             : HSA_STATUS_ERROR_VARIABLE_ALREADY_DEFINED;
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t executable, hsa_agent_t agent,
                                                   hsa_code_object_reader_t reader, const char*,
                                                   hsa_loaded_code_object_t* out) try {
  load(object_of<Executable>(executable), object_of<Agent>(agent),
       ElfFile(object_of<Bytes>(reader)));
  if (out) out->handle = executable.handle;
  return kOk;
} catch (const std::exception& error) {
  std::fprintf(stderr, "softhsa: %s\n", error.what());
  return HSA_STATUS_ERROR_INVALID_CODE_OBJECT;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t, const char*) { return kOk; }

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t executable, const char* name,
                                               const hsa_agent_t*, hsa_executable_symbol_t* out) {
  const auto& symbols = object_of<Executable>(executable).symbols;
  auto found = symbols.find(name);
  if (found == symbols.end()) return HSA_STATUS_ERROR_INVALID_SYMBOL_NAME;
  *out = handle_of<hsa_executable_symbol_t>(&found->second);
  return kOk;
}

hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t executable,
                                            hsa_status_t (*visit)(hsa_executable_t,
                                                                  hsa_executable_symbol_t, void*),
                                            void* data) {
  for (const auto& [name, symbol] : object_of<Executable>(executable).symbols)
    if (hsa_status_t status = visit(executable, handle_of<hsa_executable_symbol_t>(&symbol), data))
      return status;
  return kOk;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle,
                                            hsa_executable_symbol_info_t attribute, void* out) {
  const Symbol& symbol = object_of<Symbol>(handle);
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
      return answer<uint32_t>(out,
                              symbol.is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
      return answer<void*>(out, symbol.address);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
      return answer<uint32_t>(out, symbol.bytes);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_IS_CONST:
      return answer<bool>(out, false);
    default:
      return unsupported("symbol attribute", attribute);
  }
}

}  // extern "C"
