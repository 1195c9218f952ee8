// Formats numbers and addresses for findings.
#pragma once
#include <cstdint>
#include <string>
#include <string_view>

namespace hipcheck {

std::string grouped(uint64_t number);                         // 23,040
std::string counted(uint64_t number, std::string_view noun);  // 1 row, 45 rows
std::string bytes_text(uint64_t bytes);                       // 1 byte, 1,536 bytes
std::string hex(uint64_t address);                            // 0x7f00c0de

// Chooses "a" or "an" by sound: "an 8-byte block", "a 12-byte block", "an array".
std::string with_article(std::string_view text);

}  // namespace hipcheck
