#include "validators/code/formats/metadata_notes.h"

#include <elf.h>

#include <algorithm>

#include "base/byte_reader.h"
#include "base/process/elf_image.h"
#include "validators/code/formats/compressed_bundle.h"

namespace hipcheck {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view kNoteOwner = "AMDGPU\0"sv;
constexpr uint32_t kMetadataNoteType = 32;
constexpr uint64_t kNoteAlignment = 4;

bool is_gpu_elf(std::string_view image) {
  return image.starts_with(ELFMAG) && ElfImage(image).header().e_machine == EM_AMDGPU;
}

std::string documents_of_elf(std::string_view elf) {
  const ElfImage image(elf);
  std::string documents;
  uint64_t budget = std::min(elf.size(), kMaxMetadataBytes);  // segments may overlap
  for (const Elf64_Phdr& segment : image.segments()) {
    if (segment.p_type != PT_NOTE) continue;
    const std::string_view notes = image.contents(segment);
    if (notes.size() > budget) throw MalformedInput("its notes exceed 1 GiB or overlap");
    budget -= notes.size();
    for_each_note(notes, kNoteAlignment, [&](const ElfNote& note) {
      if (note.type == kMetadataNoteType && note.owner == kNoteOwner) documents += note.contents;
    });
  }
  if (documents.empty()) throw MalformedInput("it has no metadata of version 3 or later");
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
  if (notes.documents.empty()) throw MalformedInput("it holds no compiled GPU code");
  return notes;
}

MetadataNotes notes_of_plain(std::string_view image) {
  if (image.starts_with(kBundleMagic)) return notes_of_bundle(image);
  if (is_gpu_elf(image)) return {documents_of_elf(image)};
  throw MalformedInput("it is neither an offload bundle nor an AMD GPU ELF file");
}

}  // namespace

MetadataNotes find_metadata_notes(std::string_view image) {
  return is_compressed_bundle(image) ? notes_of_plain(expand_bundle(image).view())
                                     : notes_of_plain(image);
}

}  // namespace hipcheck
