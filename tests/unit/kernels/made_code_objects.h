// Code objects made byte by byte, for tests.
#pragma once
#include <elf.h>

#include <cstdint>
#include <string>
#include <vector>

namespace hipcheck::made {

template <class T>
std::string raw(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

inline std::string head(uint8_t tag, uint32_t value) {
  return raw(tag) + raw(__builtin_bswap32(value));
}
inline std::string number(uint32_t value) { return head(0xce, value); }
inline std::string text(const std::string& value) { return head(0xdb, value.size()) + value; }

inline std::string array(const std::vector<std::string>& elements) {
  std::string packed = head(0xdd, elements.size());
  for (const std::string& element : elements) packed += element;
  return packed;
}

using Fields = std::vector<std::pair<std::string, std::string>>;

inline std::string map(const Fields& fields) {
  std::string packed = head(0xdf, fields.size());
  for (const auto& [key, value] : fields) packed += text(key) + value;
  return packed;
}

inline std::string argument(const std::string& kind, uint32_t offset, uint32_t size,
                            Fields more = {}) {
  more.insert(more.end(),
              {{".offset", number(offset)}, {".size", number(size)}, {".value_kind", text(kind)}});
  return map(more);
}

inline std::string kernel(const std::string& name, const std::vector<std::string>& arguments) {
  return map({{".args", array(arguments)},
              {".group_segment_fixed_size", number(512)},
              {".max_flat_workgroup_size", number(256)},
              {".name", text(name)}});
}

inline std::string document(const std::vector<std::string>& kernels) {
  return map({{"amdhsa.kernels", array(kernels)}, {"amdhsa.version", array({number(1)})}});
}

// One note for each document.
inline std::string elf(const std::vector<std::string>& documents) {
  std::string notes;
  for (const std::string& content : documents) {
    notes += raw(Elf64_Nhdr{7, static_cast<uint32_t>(content.size()), 32});
    notes += std::string("AMDGPU\0\0", 8) + content + std::string(-content.size() % 4, '\0');
  }
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3},
                          .e_machine = EM_AMDGPU,
                          .e_phoff = sizeof header,
                          .e_phnum = 1};
  const Elf64_Phdr segment{
      .p_type = PT_NOTE, .p_offset = sizeof header + sizeof segment, .p_filesz = notes.size()};
  return raw(header) + raw(segment) + notes;
}

inline std::string bundle(const std::vector<std::string>& entries) {
  const std::string target = "hipv4-amdgcn-amd-amdhsa--gfx906";
  std::string table = "__CLANG_OFFLOAD_BUNDLE__" + raw(entries.size());
  const uint64_t start = table.size() + entries.size() * (3 * sizeof(uint64_t) + target.size());
  std::string contents;
  for (const std::string& entry : entries) {
    table += raw(start + contents.size()) + raw(entry.size()) + raw(target.size()) + target;
    contents += entry;
  }
  return table + contents;
}

}  // namespace hipcheck::made
