#include "base/process/elf_image.h"

#include <algorithm>

#include "base/pages.h"

namespace hipcheck {
namespace {

template <class Entry>
std::vector<Entry> read_table(std::string_view bytes, uint64_t offset, size_t count) {
  std::vector<Entry> entries;
  for (ByteReader table(bytes, offset); entries.size() < count;) {
    entries.push_back(table.read<Entry>());
  }
  return entries;
}

}  // namespace

ElfImage::ElfImage(std::string_view bytes)
    : bytes_(bytes), header_(ByteReader(bytes).read<Elf64_Ehdr>()) {
  if (!bytes.starts_with(ELFMAG)) throw MalformedInput("it is not an ELF file");
}

std::vector<Elf64_Phdr> ElfImage::segments() const {
  return read_table<Elf64_Phdr>(bytes_, header_.e_phoff, header_.e_phnum);
}

std::vector<Elf64_Shdr> ElfImage::sections() const {
  return read_table<Elf64_Shdr>(bytes_, header_.e_shoff, header_.e_shnum);
}

Elf64_Shdr ElfImage::section_at(uint64_t index) const {
  return ByteReader(bytes_, header_.e_shoff + index * sizeof(Elf64_Shdr)).read<Elf64_Shdr>();
}

std::optional<Elf64_Shdr> ElfImage::section(std::string_view name) const {
  for (const Elf64_Shdr& each : sections()) {
    if (each.sh_type != SHT_NOBITS && name_of(each) == name) return each;
  }
  return std::nullopt;
}

std::string_view ElfImage::name_of(const Elf64_Shdr& section) const {
  return text_at(section_at(header_.e_shstrndx).sh_offset + section.sh_name);
}

std::string_view ElfImage::contents(const Elf64_Shdr& section) const {
  return ByteReader(bytes_, section.sh_offset).take(section.sh_size);
}

std::string_view ElfImage::contents(const Elf64_Phdr& segment) const {
  return ByteReader(bytes_, segment.p_offset).take(segment.p_filesz);
}

std::string ElfImage::build_id() const {
  const auto notes = section(".note.gnu.build-id");
  return notes ? build_id_in(contents(*notes), notes->sh_addralign) : "";
}

std::string_view ElfImage::text_at(uint64_t offset) const {
  const std::string_view rest = ByteReader(bytes_, offset).rest();
  return rest.substr(0, rest.find('\0'));
}

void for_each_note(std::string_view notes, uint64_t alignment,
                   FunctionRef<void(const ElfNote&)> visit) {
  ByteReader reader(notes);
  // The last note's padding may be left out.
  const auto take_padded = [&](uint64_t size) {
    const std::string_view field = reader.take(size);
    const uint64_t end = notes.size() - reader.rest().size();
    reader.take(std::min(round_up(end, alignment == 8 ? 8 : 4) - end, reader.rest().size()));
    return field;
  };
  while (reader.rest().size() >= sizeof(Elf64_Nhdr)) {
    const auto note = reader.read<Elf64_Nhdr>();
    visit({take_padded(note.n_namesz), note.n_type, take_padded(note.n_descsz)});
  }
}

std::string build_id_in(std::string_view notes, uint64_t alignment) {
  constexpr const char* kDigits = "0123456789abcdef";
  std::string id;
  for_each_note(notes, alignment, [&](const ElfNote& note) {
    if (note.type != NT_GNU_BUILD_ID || !note.owner.starts_with(ELF_NOTE_GNU)) return;
    for (const unsigned char byte : note.contents) id += {kDigits[byte / 16], kDigits[byte % 16]};
  });
  return id;
}

}  // namespace hipcheck
