#include "report/live/inherited_options.h"

#include <fmt/core.h>

#include <ranges>

#include "base/files.h"
#include "base/output.h"
#include "base/text.h"
#include "report/log/log_path.h"

namespace hipcheck {
namespace {

constexpr std::string_view kLinesPrefix = "@lines@";
constexpr std::string_view kFilePrefix = "@file@";

// Linux allows one variable 128 KiB.
constexpr size_t kLongestLines = size_t{96} << 10;

// These keep the value on one line and quotable. Unescaping applies them in reverse order.
constexpr std::pair<std::string_view, std::string_view> kEscapes[] = {
    {"%", "%25"}, {"\n", "%0A"}, {"\"", "%22"}};

std::string settle_suppressions(std::string_view value, std::string_view program,
                                std::string_view spare_folder) {
  if (value.empty() || value.starts_with(kLinesPrefix) || value.starts_with(kFilePrefix)) {
    return std::string(value);
  }
  std::string path = suppressions_path(value, program);
  std::string lines;
  for (const auto& [scope, pattern] : read_suppressions(path)) {
    lines += fmt::format("{}:\"{}\"\n", scope, pattern);
  }
  std::string escaped = lines;
  for (const auto& [plain, escape] : kEscapes) escaped = replaced(escaped, plain, escape);
  if (escaped.size() <= kLongestLines) return std::string(kLinesPrefix) + escaped;
  if (!spare_folder.empty()) write_file(path = fmt::format("{}/suppressions", spare_folder), lines);
  return std::string(kFilePrefix) + path;
}

}  // namespace

InheritedOptions::InheritedOptions(const Options& given, std::string_view program,
                                   std::string_view spare_folder)
    : options_(given),
      log_path_(anchored_log_path(given.log_path)),
      suppressions_(settle_suppressions(given.suppressions, program, spare_folder)) {
  options_.log_path = log_path_;
  options_.suppressions = suppressions_;
}

Suppressions inherited_suppressions(std::string_view value) {
  try {
    if (value.starts_with(kFilePrefix)) {
      return read_suppressions(std::string(value.substr(kFilePrefix.size())));
    }
    std::string lines(value.substr(std::min(value.size(), kLinesPrefix.size())));
    for (const auto& [plain, escaped] : kEscapes | std::views::reverse)
      lines = replaced(lines, escaped, plain);
    return parse_suppressions(lines, "suppressions");
  } catch (const InputError& error) {
    print_diagnostic(fmt::format("{}. Nothing is suppressed.", error.what()));
    return {};
  }
}

}  // namespace hipcheck
