#pragma once
#include <cstddef>
#include <span>
#include <string>

namespace hipcheck {

// Searches the ELF notes of one segment or section. Empty if there is no build id among them.
std::span<const std::byte> find_build_id(std::span<const std::byte> notes, size_t alignment);

std::string build_id_text(std::span<const std::byte> build_id);

}  // namespace hipcheck
