// Which loaded file an address of code belongs to.
#pragma once
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace hipcheck {

struct LoadedModule {
  uintptr_t load_bias = 0;
  const char* loader_name = nullptr;  // null for code in no module
  std::span<const std::byte> build_id;
};

// One for each frame. They stay valid while the frames' code stays loaded.
std::vector<LoadedModule> modules_at(std::span<const uintptr_t> return_addresses);

// The loader's name may be empty, or relative to a folder that the program has left.
std::string path_of(const LoadedModule& module, uintptr_t return_address);

}  // namespace hipcheck
