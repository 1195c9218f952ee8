#include "report/symbols/build_id.h"

#include <elf.h>

#include <algorithm>
#include <cstring>

#include "report/support/pages.h"

namespace hipcheck {

std::span<const std::byte> find_build_id(std::span<const std::byte> notes, size_t alignment) {
  const size_t unit = alignment == 8 ? 8 : 4;
  while (notes.size() >= sizeof(Elf64_Nhdr)) {
    Elf64_Nhdr note;
    std::memcpy(&note, notes.data(), sizeof(note));
    const size_t start = round_up(sizeof(note) + note.n_namesz, unit);
    if (start + note.n_descsz > notes.size()) break;
    if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == sizeof(ELF_NOTE_GNU) &&
        std::memcmp(&notes[sizeof(note)], ELF_NOTE_GNU, note.n_namesz) == 0) {
      return notes.subspan(start, note.n_descsz);
    }
    notes = notes.subspan(std::min(round_up(start + note.n_descsz, unit), notes.size()));
  }
  return {};
}

std::string build_id_text(std::span<const std::byte> build_id) {
  constexpr const char* kDigits = "0123456789abcdef";
  std::string text;
  for (const std::byte byte : build_id) {
    text += {kDigits[std::to_integer<int>(byte) / 16], kDigits[std::to_integer<int>(byte) % 16]};
  }
  return text;
}

}  // namespace hipcheck
