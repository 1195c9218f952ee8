#pragma once
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace hipcheck {

struct SourceExcerpt {
  uint32_t first_line = 0;
  std::vector<std::string_view> lines;
};

// Reads each source file once. Excerpts stay valid while this lives.
class SourceLines {
 public:
  // Empty if the file cannot be read or has no such line.
  SourceExcerpt around(const std::string& path, uint32_t line);

 private:
  struct File {
    std::string text;
    std::vector<std::string_view> lines;
  };
  std::map<std::string, File> files_;
};

}  // namespace hipcheck
