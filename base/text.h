// Reading text that people wrote, and showing text that programs supplied.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace hipcheck {

// Something the user gave is wrong. The message names the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::string_view kBlanks = " \t\r\n";

std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view base_name(std::string_view path);

std::string replaced(std::string_view text, std::string_view part, std::string_view with);

// Nothing unless all of `text` is the digits of a number that fits.
std::optional<uint64_t> whole_number(std::string_view text, int base = 10);

// Equal but for letter case and the choice between '-' and '_'.
bool same_name(std::string_view left, std::string_view right);
// The candidate that takes the fewest edits to reach.
std::string_view nearest_name(std::string_view name, std::span<const std::string_view> candidates);

// Control characters become \xNN, so that the text cannot drive a terminal or start a line.
std::string printable(std::string_view text);

}  // namespace hipcheck
