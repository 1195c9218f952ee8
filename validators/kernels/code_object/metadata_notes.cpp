#include "validators/kernels/code_object/metadata_notes.h"

#include <elf.h>

#include <algorithm>

#include "report/support/pages.h"
#include "validators/kernels/code_object/byte_reader.h"
#include "validators/kernels/code_object/compressed_bundle.h"

namespace hipcheck {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kNoteOwner = "AMDGPU\0"sv;
constexpr uint32_t kMetadataNoteType = 32;
constexpr uint64_t kNoteAlignment = 4;

bool is_gpu_elf(std::string_view image) {
  return image.starts_with(ELFMAG) && ByteReader(image).read<Elf64_Ehdr>().e_machine == EM_AMDGPU;
}

// The last note's padding may be left out.
std::string_view take_padded(ByteReader& notes, uint64_t size) {
  const std::string_view field = notes.take(size);
  notes.take(std::min(round_up(size, kNoteAlignment) - size, notes.rest().size()));
  return field;
}

void append_metadata(ByteReader notes, std::string& documents) {
  while (notes.rest().size() >= sizeof(Elf64_Nhdr)) {
    const auto note = notes.read<Elf64_Nhdr>();
    const std::string_view owner = take_padded(notes, note.n_namesz);
    const std::string_view content = take_padded(notes, note.n_descsz);
    if (note.n_type == kMetadataNoteType && owner == kNoteOwner) documents += content;
  }
}

std::string documents_of_elf(std::string_view elf) {
  const auto header = ByteReader(elf).read<Elf64_Ehdr>();
  ByteReader segments(elf, header.e_phoff);
  std::string documents;
  uint64_t budget = std::min(elf.size(), kMaxMetadataBytes);  // segments may overlap
  for (unsigned left = header.e_phnum; left > 0; --left) {
    const auto segment = segments.read<Elf64_Phdr>();
    if (segment.p_type != PT_NOTE) continue;
    const std::string_view notes = ByteReader(elf, segment.p_offset).take(segment.p_filesz);
    if (notes.size() > budget) throw UnreadableCodeObject("its notes exceed 1 GiB or overlap");
    budget -= notes.size();
    append_metadata(ByteReader(notes), documents);
  }
  if (documents.empty()) throw UnreadableCodeObject("it has no metadata of version 3 or later");
  return documents;
}

MetadataNotes notes_of_bundle(std::string_view bundle) {
  ByteReader entries(bundle, kBundleMagic.size());
  MetadataNotes notes;
  for (auto left = entries.read<uint64_t>(); left > 0 && !notes.has_other_targets; --left) {
    const auto offset = entries.read<uint64_t>();
    const auto size = entries.read<uint64_t>();
    entries.take(entries.read<uint64_t>());  // the target's name
    if (size == 0) continue;                 // the host's entry
    const std::string_view entry = ByteReader(bundle, offset).take(size);
    if (!is_gpu_elf(entry)) continue;
    notes.has_other_targets = !notes.documents.empty();
    if (!notes.has_other_targets) notes.documents = documents_of_elf(entry);
  }
  if (notes.documents.empty()) throw UnreadableCodeObject("it holds no compiled GPU code");
  return notes;
}

MetadataNotes notes_of_plain(std::string_view image) {
  if (image.starts_with(kBundleMagic)) return notes_of_bundle(image);
  if (is_gpu_elf(image)) return {documents_of_elf(image)};
  throw UnreadableCodeObject("it is neither an offload bundle nor an AMD GPU ELF file");
}

}  // namespace

MetadataNotes find_metadata_notes(std::string_view image) {
  return is_compressed_bundle(image) ? notes_of_plain(expand_bundle(image).view())
                                     : notes_of_plain(image);
}

}  // namespace hipcheck
