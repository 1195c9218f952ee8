#pragma once
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace hipcheck {

// A program or library as it was when it ran.
struct ModuleIdentity {
  std::string_view path;
  std::string_view build_id;
  uint32_t file_bytes = 0;
};

struct CodeAddress {
  ModuleIdentity module;
  uint64_t offset = 0;  // the address in the module's file, as addr2line takes it
};

struct Frame {
  std::string function;
  std::string file;
  uint32_t line = 0;
  uint32_t column = 0;
  std::string module;
  uint64_t offset = 0;
  bool inlined = false;
};

// Innermost first. The frames belong to the Symboliser that made them.
using Stack = std::vector<const Frame*>;

}  // namespace hipcheck
