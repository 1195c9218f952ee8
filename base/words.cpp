#include "base/words.h"

#include <fmt/format.h>

namespace hipcheck {

std::string grouped(uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string bytes_text(uint64_t bytes) { return counted(bytes, "byte"); }

std::string hex(uint64_t address) { return fmt::format("{:#x}", address); }

std::string with_article(std::string_view text) {
  const std::string_view number = text.substr(0, text.find_first_of(",-"));
  const bool is_vowel = text.find_first_of("8aeiI") == 0 || number == "11" || number == "18";
  return fmt::format("{} {}", is_vowel ? "an" : "a", text);
}

}  // namespace hipcheck
