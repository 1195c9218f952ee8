// libFuzzer target for everything that reads a code object's bytes. tests/fuzz/run builds it.
#include <cstdint>
#include <cstdlib>

#include "base/byte_reader.h"
#include "validators/code/formats/kernel_metadata.h"
#include "validators/code/formats/metadata_notes.h"
#include "validators/code/formats/signature.h"

namespace hipcheck {
namespace {

void read_kernels(std::string_view documents) {
  const KernelMetadata metadata(documents);
  for (const std::string_view name : metadata.names()) {
    for (const std::string_view type : parameter_types(name)) points_to_const(type);
    const KernelLayout layout = metadata.layout_of(name).value();
    for (const KernelParameter& parameter : layout.parameters) {
      if (uint64_t{parameter.offset} + parameter.size > kMaxArgumentBytes) std::abort();
      if (parameter.is_pointer && parameter.size != sizeof(void*)) std::abort();
    }
  }
}

}  // namespace
}  // namespace hipcheck

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view image(reinterpret_cast<const char*>(data), size);
  try {
    hipcheck::read_kernels(hipcheck::find_metadata_notes(image).documents);
  } catch (const hipcheck::MalformedInput&) {
    return 0;  // refusing is the right answer to most inputs
  }
  return 0;
}
