#include "report/formats/source_lines.h"

#include <algorithm>
#include <filesystem>

#include "base/files.h"
#include "base/text.h"

namespace hipcheck {
namespace {

constexpr uint32_t kContext = 3;
constexpr size_t kLargestSource = size_t{16} << 20;
constexpr size_t kLongestLine = 240;

std::string source_text(const std::string& path) {
  try {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) ? read_file(path, kLargestSource) : "";
  } catch (const InputError&) {
    return "";
  }
}

}  // namespace

SourceExcerpt SourceLines::around(const std::string& path, uint32_t line) {
  const auto [entry, is_new] = files_.try_emplace(path);
  File& file = entry->second;
  if (is_new) {
    file.text = source_text(path);
    file.lines = split(file.text, '\n');
  }
  if (line == 0 || line > file.lines.size()) return {};
  SourceExcerpt excerpt{line - std::min(line - 1, kContext)};
  for (size_t n = excerpt.first_line; n <= std::min<size_t>(line + kContext, file.lines.size());
       ++n) {
    const std::string_view text = file.lines[n - 1];
    excerpt.lines.push_back(text.substr(0, std::min(text.find('\r'), kLongestLine)));
  }
  return excerpt;
}

}  // namespace hipcheck
