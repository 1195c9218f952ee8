// Finds the kernels' metadata in an offload bundle, a compressed bundle or a bare ELF file.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace hipcheck {

inline constexpr uint64_t kMaxMetadataBytes = uint64_t{1} << 30;

struct MetadataNotes {
  std::string documents;  // MessagePack, one after another: linking keeps each object's note
  // A bundle's first GPU target stands for the others. Their arguments are laid out alike, but
  // their launch bounds and static shared memory may differ.
  bool has_other_targets = false;
};

// `image` may go on past the code object's end, as HIP's loaders take no length. Only the bytes
// that headers point to are touched. Throws MalformedInput.
MetadataNotes find_metadata_notes(std::string_view image);

}  // namespace hipcheck
