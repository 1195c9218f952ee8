// String helpers for parsing the user's input and printing untrusted text.
#pragma once
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace hipcheck {

// Bad input from the user. The message names the cause.
struct InputError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline constexpr std::string_view kBlanks = " \t\r\n";

std::string_view trimmed(std::string_view text);
std::vector<std::string_view> split(std::string_view text, char separator);
std::string_view base_name(std::string_view path);

std::string replaced(std::string_view text, std::string_view part, std::string_view with);

// Returns nothing unless all of `text` is an unsigned number that fits in 64 bits.
std::optional<uint64_t> whole_number(std::string_view text, int base = 10);

// Equal but for letter case and the choice between '-' and '_'.
bool same_name(std::string_view left, std::string_view right);
// The candidate with the smallest edit distance from `name`.
std::string_view nearest_name(std::string_view name, std::span<const std::string_view> candidates);

// Control characters become \xNN, so that the text cannot drive a terminal or start a line.
std::string printable(std::string_view text);

}  // namespace hipcheck
