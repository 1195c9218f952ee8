// Reads kernel names and argument offsets from a code object's MessagePack note.
#include <nlohmann/json.hpp>

#include "tests/device/kernel.h"

namespace softhsa {

std::map<std::string, Kernel> parse_kernel_metadata(std::span<const uint8_t> note) {
  std::map<std::string, Kernel> kernels;
  auto root = nlohmann::json::from_msgpack(note.begin(), note.end(), /*strict=*/false);
  for (auto& entry : root["amdhsa.kernels"]) {
    Kernel& kernel = kernels[entry[".symbol"].get<std::string>()];
    entry[".name"].get_to(kernel.name);
    for (auto& argument : entry[".args"]) {
      if (argument[".value_kind"].get<std::string>().starts_with("hidden_")) continue;
      kernel.arg_offsets.push_back(argument[".offset"].get<uint32_t>());
      kernel.arg_bytes = kernel.arg_offsets.back() + argument[".size"].get<uint32_t>();
    }
  }
  return kernels;
}

}  // namespace softhsa
