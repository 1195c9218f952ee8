#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <numeric>
#include <utility>

namespace hipcheck {
namespace {

char folded(char letter) {
  if (letter == '_') return '-';
  return letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
}

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t changed = diagonal + (folded(letter) != folded(to[i - 1]));
      diagonal = std::exchange(row[i], std::min({row[i] + 1, row[i - 1] + 1, changed}));
    }
  }
  return row.back();
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
  return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  while (!text.empty()) {
    parts.push_back(text.substr(0, text.find(separator)));
    text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
  }
  return parts;
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

std::string replaced(std::string_view text, std::string_view part, std::string_view with) {
  std::string result;
  for (size_t found = 0; (found = text.find(part)) != std::string_view::npos;) {
    result.append(text.substr(0, found)).append(with);
    text.remove_prefix(found + part.size());
  }
  return result.append(text);
}

std::optional<uint64_t> whole_number(std::string_view text, int base) {
  uint64_t number = 0;
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), number, base);
  return error == std::errc() && stop == text.end() ? std::optional(number) : std::nullopt;
}

bool same_name(std::string_view left, std::string_view right) {
  return std::ranges::equal(left, right, {}, folded, folded);
}

std::string_view nearest_name(std::string_view name, std::span<const std::string_view> candidates) {
  constexpr size_t kLongestName = 64;
  name = name.substr(0, kLongestName);
  return *std::ranges::min_element(candidates, {}, [&](std::string_view candidate) {
    const bool is_part = name.size() >= 4 && candidate.find(name) != std::string_view::npos;
    return is_part ? 1 : edit_distance(name, candidate);
  });
}

std::string printable(std::string_view text) {
  if (std::ranges::all_of(text, [](char letter) { return letter >= ' ' && letter <= '~'; }))
    return std::string(text);
  std::string shown;
  unsigned char previous = 0;
  for (const unsigned char byte : text) {
    if (previous == 0xc2 && byte >= 0x80 && byte < 0xa0) {  // C1 controls in UTF-8
      shown.pop_back();
      shown += fmt::format("\\xc2\\x{:02x}", byte);
    } else if (byte < ' ' || byte == 0x7f) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += static_cast<char>(byte);
    }
    previous = byte;
  }
  return shown;
}

}  // namespace hipcheck
