// Finds the kernels' metadata in an offload bundle, a compressed bundle or a bare ELF file.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace hipcheck {

inline constexpr uint64_t kMaxMetadataBytes = uint64_t{1} << 30;

struct MetadataNotes {
  std::string documents;  // concatenated MessagePack, one document per linked object
  // Only a bundle's first GPU target is read. The others have the same argument layout, but their
  // launch bounds and static shared memory may differ.
  bool has_other_targets = false;
};

// `image` may extend past the code object's end, since HIP's loaders take no length. Only bytes
// that the headers point to are read. Throws MalformedInput.
MetadataNotes find_metadata_notes(std::string_view image);

}  // namespace hipcheck
